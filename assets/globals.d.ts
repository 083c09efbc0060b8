// What Dash and Plotly put on the page, and the shapes that our modules share.
declare const Plotly: Record<"react" | "relayout" | "newPlot" | "toImage", (...args: any[]) => Promise<any>>;
declare const DashRenderer: new (hooks: object) => object;
declare const dash_component_api: { getLayout(id: string): { props: Record<string, any> } };
declare const dash_ag_grid: { getApi(id: string): Grid; getApiAsync(id: string): Promise<Grid> };
declare const dash_clientside: {
  no_update: object;
  set_props(id: string, props: object): void;
  callback_context: { triggered: { prop_id: string }[]; inputs_list: { id: string; value: any }[] };
};
type DashStore = { getState(): Record<string, unknown>; subscribe(listener: () => void): () => void };

/** AG Grid's API, what it asks a source of rows for, and a cell that was clicked or typed in. */
type Grid = Record<string, (...args: any[]) => any> & {
  addEventListener(type: string, listener: (event: GridCell) => unknown): void;
  forEachNode(visit: (node: GridNode) => unknown): void;
  getSelectedNodes(): GridNode[];
};
type GridNode = { id: string; data?: Row; setData(data: Row): void };
type Row = Record<string, any>;
type Block = {
  startRow: number;
  endRow: number;
  sortModel: object[];
  filterModel: object;
  successCallback(rows: Row[], count: number): void;
};
type GridCell = {
  node: GridNode;
  data?: Row;
  colDef: { field: string; headerName: string };
  oldValue: unknown;
  newValue: unknown;
  event: KeyboardEvent;
  source: string;
};

/** One of Plotly's traces. Those of samples carry the samples' numbers as `customdata`. */
type Trace = { x: Numbers; y: Numbers; z?: Numbers; customdata?: Int32Array; [setting: string]: any };
type Layout = Record<string, any>;
type Figure = { data: Trace[]; layout: Layout };
type Xyz = { x: number; y: number; z: number };
/** The left, top, width and height of where samples are drawn. */
type Area = { l: number; t: number; w: number; h: number };
type Pen = CanvasRenderingContext2D;

/** Python lays out the page, so an id does not tell which kind of element it names. */
type PageElement = { querySelector(selector: string): PageElement; children: PageElement[] } & HTMLElement &
  Pick<HTMLInputElement, "value" | "disabled" | "validity"> &
  Pick<HTMLDialogElement, "open" | "showModal"> & {
    // Plotly's.
    _fullLayout: any;
    layout: any;
    on(event: string, listener: () => void): void;
  };

type Numbers = ArrayLike<number> & Iterable<number>;
type View = Record<string, any>;
type Answer = { error?: string; busy?: any; [field: string]: any };
type Saving = { busy?: boolean; error?: string };
/** The column and class that a selection was taken from. */
type Origin = string[] | null;
type Picked<Mask> = { mask: Mask; origin: Origin; fitted: string[] };
type Scope = {
  study: string;
  label: string | null;
  subset: string[] | null;
  panel: string | null;
  metric: string;
  revision: number;
};
type Choice = { label: string; value: string };
/** What some controls should show of the stored study, by their ids, and the edit that they send. */
type Mirror = { name: string; revision: number; props: Record<string, Record<string, unknown>> };
/** Plotly's data and layout, with a size in pixels and a heading. */
type SavedFigure = { data: object[]; layout: any; width: number; height: number; title: string; subtitle?: string };
type Question = { scope: object; page: string; view: View };
type LegendEntry = { name: string; count: number; colour: string; symbol: string; origin: Origin };
type Placed = { x: Float32Array; y: Float32Array; samples: Int32Array };
type Points = Placed & { z: Numbers; colours: Uint32Array; shapes: Uint8Array };
type Painted = Placed & { colours: Uint32Array; depth?: Numbers | null; shapes?: Uint8Array };
type Undo = { name: string; details: object; what: string; topic?: string; offer?: object; withdrawn?: object };

interface Plot {
  question: Question;
  frame: string;
  figure: Figure;
  legend: LegendEntry[];
  outlines: { name: string; mask: string; bits?: Uint8Array }[];
  studySize: number;
  /** Whether there are too many samples for Plotly, so that the overlay paints them. */
  crowd: boolean;
  /** The sheet's columns that shaped the picture. */
  fitted: string[];
  flip: number[];
  title: string;
  subtitle: string;
  notes: string[];
}

interface State {
  /** The settings in the address. Empty until Dash has laid out a study. */
  view: View;
  theme: string | null;
  saving: Record<string, Saving>;
  toast: { text: string; kind: string } | null;
  /** Null before the first plot, and after one that failed. */
  plot: Plot | null;
  /** The questions whose answers the plot and the table of genes last showed. */
  painted: Question | null;
  ranked: Question | null;
  hiddenClasses: string[];
  /** `shared` is what the server is told, or null if nothing is selected. */
  selection: Picked<Uint8Array> & { shared: (Picked<string> & { size: number }) | null };
}
