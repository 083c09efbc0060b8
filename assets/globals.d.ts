// What Dash and Plotly put on the page, and the shapes that our modules share.
declare const Plotly: Record<"react" | "relayout" | "newPlot" | "toImage", (...args: any[]) => Promise<any>>;
declare const DashRenderer: new (hooks: object) => object;
declare const dash_component_api: { getLayout(id: string): { props: Record<string, any> } };
declare const dash_ag_grid: { getApi(id: string): any; getApiAsync(id: string): Promise<any> };
declare const dash_clientside: {
  no_update: object;
  set_props(id: string, props: object): void;
  callback_context: { triggered: { prop_id: string }[]; inputs_list: { id: string; value: any }[] };
};
type DashStore = { getState(): Record<string, unknown>; subscribe(listener: () => void): () => void };

/** Python lays out the page, so an id does not tell which kind of element it names. */
type PageElement = { querySelector(selector: string): PageElement; children: PageElement[] } & HTMLElement &
  Pick<HTMLInputElement, "value" | "disabled" | "validity"> &
  Pick<HTMLDialogElement, "open" | "showModal"> & {
    // Plotly's.
    _fullLayout: any;
    layout: any;
    on(event: string, listener: () => void): void;
  };

type Numbers = ArrayLike<number>;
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
type Placed = { x: Numbers; y: Numbers; samples: Int32Array };
type Points = Placed & { z: Numbers; colours: Uint32Array };
type Undo = { name: string; details: object; what: string; topic?: string; offer?: object; withdrawn?: object };

interface Plot {
  question: Question;
  frame: string;
  figure: { data: any[]; layout: any };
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
