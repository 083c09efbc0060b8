"""Weka's J48 as the independent answer for C4.5's tree. Needs a JDK and Debian's `weka`."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

WEKA_JAR = "/usr/share/java/weka.jar"


class Problem(NamedTuple):
    train: np.ndarray
    codes: np.ndarray
    test: np.ndarray
    confidence: float


def j48_answers(problems: list[Problem], jar: str = WEKA_JAR) -> list[tuple[int, np.ndarray]]:
    """Per problem the number of leaves and the test predictions, from one run of Java."""
    with TemporaryDirectory() as folder:
        for number, (train, codes, test, _) in enumerate(problems):
            classes = int(codes.max()) + 1
            _write_arff(Path(folder, f"{number}-train.arff"), train, codes, classes)
            _write_arff(Path(folder, f"{number}-test.arff"), test, np.zeros(len(test)), classes)
        program = Path(__file__).with_name("J48Answers.java")
        confidences = [str(problem.confidence) for problem in problems]
        command = ["java", "-cp", jar, str(program), folder, *confidences]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    lines = [np.array(line.split(), dtype=int) for line in printed.splitlines()]
    return [(int(line[0]), line[1:]) for line in lines]


def _write_arff(path: Path, X: np.ndarray, codes: np.ndarray, classes: int) -> None:
    axes = "".join(f"@attribute axis{axis} numeric\n" for axis in range(X.shape[1]))
    header = f"@relation r\n{axes}@attribute class {{{','.join(map(str, range(classes)))}}}\n@data"
    np.savetxt(path, np.column_stack([X, codes]), "%.17g", ",", header=header, comments="")
