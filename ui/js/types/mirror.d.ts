export type Path = readonly (string | number)[];

export type Op =
  | readonly ["set", Path, unknown]
  | readonly ["delete", Path]
  | readonly ["append", Path, string]
  | readonly ["splice", Path, number, number, readonly unknown[]]
  | readonly ["in", Path, readonly Op[]];

/** What Go's patch.Between and patch.Feed write. */
export type Patch<State> = { readonly to: number; readonly state: State } | Difference;

export interface Difference {
  readonly from: number;
  readonly to: number;
  readonly ops: readonly Op[];
}

export interface Mirror<State> {
  /** Patches may be lost, repeated or reordered. */
  receive(patch: Patch<State>): void;
  readonly state: State | undefined;
}

/** Keeps a copy of a state. What a patch does not change keeps its identity. */
export function createMirror<State extends { readonly revision: number }>(options: {
  onChange(state: State, previous: State | undefined): void;
  /** Is called once for a gap. The other side answers with a whole state. */
  requestState(): void;
}): Mirror<State>;
