import { quote } from '@svc-trust/encoding';
import { showPath } from './validate';

const MAX_SHOWN = 20;

/** Sentences about what is allowed in a file or a body, but probably a mistake. Each names its place. */
export class Warnings {
  constructor(
    readonly all: string[] = [],
    private readonly path: readonly PropertyKey[] = [],
  ) {}

  /** The same collection, for a member further down. */
  at(...steps: PropertyKey[]): Warnings {
    return new Warnings(this.all, [...this.path, ...steps]);
  }

  add(sentence: string): void {
    this.all.push(`${showPath(this.path)}: ${sentence}`);
  }

  /** Wallets are shown only what we can do. If that is none of the given values, they are shown the fallback. */
  keepSupported<Value extends string | number>(
    given: readonly unknown[] | undefined,
    supported: readonly Value[],
    fallback: readonly Value[] = supported,
  ): Value[] {
    const isSupported = (value: unknown): value is Value => supported.some((known) => known === value);
    const kept = given?.filter(isSupported) ?? [];
    const shown = kept.length > 0 ? kept : [...fallback];
    const others = given?.filter((value) => !isSupported(value)) ?? [];
    if (others.length > 0)
      this.add(`${quote(others)} is not supported, so wallets are shown only ${quote(shown)}`);
    return shown;
  }

  /** For an answer: undefined if there are none, and never so many that they make it large. */
  forAnswer(): string[] | undefined {
    const { all } = this;
    if (all.length === 0) return undefined;
    return all.length > MAX_SHOWN ? [...all.slice(0, MAX_SHOWN), `and ${all.length - MAX_SHOWN} more`] : all;
  }
}
