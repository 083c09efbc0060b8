import java.io.FileReader;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** For each problem in a folder, prints one line: J48's number of leaves, then its predictions. */
public class J48Answers {
    public static void main(String[] args) throws Exception {
        for (int problem = 0; problem < args.length - 1; problem++) {
            Instances train = read(args[0] + "/" + problem + "-train.arff");
            Instances test = read(args[0] + "/" + problem + "-test.arff");
            J48 tree = new J48();
            tree.setConfidenceFactor(Float.parseFloat(args[problem + 1]));
            tree.buildClassifier(train);
            StringBuilder line = new StringBuilder().append((int) tree.measureNumLeaves());
            for (int row = 0; row < test.numInstances(); row++) {
                line.append(" ").append((int) tree.classifyInstance(test.instance(row)));
            }
            System.out.println(line);
        }
    }

    static Instances read(String path) throws Exception {
        try (FileReader file = new FileReader(path)) {
            Instances data = new Instances(file);
            data.setClassIndex(data.numAttributes() - 1);
            return data;
        }
    }
}
