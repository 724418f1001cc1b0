// The index's data and parts, for `scripts/check-js`.

/** As `listing/rows.py` writes it. */
interface Row {
  id: string;
  title: string;
  status: string;
  score: number | null;
  verified: boolean | null;
  rules: string[];
  reason: string;
  agent: string;
  model: string | null;
  project: string | null;
  person: string | null;
  branch: string | null;
  pr: number | null;
  start: string | null;
  duration: number | null;
  steps: number;
  files: string[];
  tokens: number | null;
  cost: number | null;
  cost_estimated: boolean;
}

/** The address's parameters. */
type View = Record<string, string>;

/** As `listing/search.py` writes it. */
interface Shard {
  runs: { id: string; commits: [hash: string, step: number][] }[];
  terms: string;
  places: string;
}

interface QueryWord {
  text: string;
  pattern: RegExp;
  /** The whole query, in its own case. */
  typed: string;
}

interface Candidate {
  tokens: string[];
  fits: Map<number, number>[];
}

interface Hit {
  steps: number[];
  rank: number;
  /** The hash of the commit that the query names, if this run made it. */
  commit?: string;
}

/** How many rows are shown, and the one at the top of the window with its distance from there. */
interface Place {
  limit: number;
  run?: string;
  top?: number;
}

interface Places {
  picked(): string[];
  keepPicked(ids: string[]): void;
  at(address: string): Place | null;
  keep(address: string, place: Place): void;
}

interface Calendar {
  isZone(zone: string): boolean;
  zoneOf(view: View): string;
  dayOf(view: View): (row: Row) => string | null;
  /** The view after a change. Dates that the reader sets are in the zone that the page showed. */
  changed(view: View, changes: View): View;
  dateOf(day: string): Date;
}

interface Paths {
  tidy(typed: string): string;
  /** Empty if the text fits no file, or several. */
  named(typed: string, rows: Row[]): string;
}

interface AgentScopeGlobal {
  calendar: Calendar;
  paths: Paths;
  setChildren(parent: Element, children: Element[]): void;
  shardSearch(typed: string, wanted: string[]): { hints: string[]; hitsIn(shard: Shard): Map<string, Hit> };
  openPlaces(base: string): Places;
  /** Gives the function that goes to a new view's address. `field` names the field that is being typed in. */
  followHistory(parts: {
    root: HTMLElement;
    places: Places;
    table: { place(): Place; returnTo(place: Place | null): void };
    onReturn(): void;
  }): (url: string, field?: string) => void;
  saveCsv(rows: Row[], runUrl: (id: string) => string): void;
}

interface LunrResult {
  ref: string;
  score: number;
}

/** The part of lunr's public interface that we call. */
declare const lunr: {
  Builder: new () => {
    field(name: string): void;
    add(document: object): void;
    build(): { query(write: (query: { term(term: string, options: object): void }) => void): LunrResult[] };
  };
  Query: { presence: { REQUIRED: number }; wildcard: { TRAILING: number } };
};
