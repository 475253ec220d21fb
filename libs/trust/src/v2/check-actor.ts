// The checks of Trust Protocol 2.0. Verifiers and wallets differ only in where they get the statements.
import { FormatError, quote } from '@svc-trust/encoding';
import type { StatementSources } from '../trust-anchor';
import type { V2Statement } from './statement';
import { IDENTITY, ISSUANCE_RIGHT, NON_COMPLIANCE, PROTECTED_TYPES, type V2Type } from './statement-types';
import { type Candidates, type Expected, firstValid } from './validate';

/** Checks the actor that is `expected.subject`. Each check throws a FormatError that says what it lacks. */
export class ActorCheck {
  constructor(
    private readonly expected: Expected,
    private readonly sources: StatementSources,
    private readonly candidatesOf: <Type extends V2Type>(type: Type) => Promise<Candidates<Type>>,
  ) {}

  /** That it is known, and not flagged. */
  async checkStanding(): Promise<void> {
    await this.valid(IDENTITY);
    const { non_compliant_actors: actors } = (await this.valid(NON_COMPLIANCE)).claims;
    const flag = actors.find(({ actor }) => actor === this.expected.subject);
    if (flag) throw new FormatError(`it is flagged as non-compliant, for the reason ${quote(flag.reason)}`);
  }

  /** Anyone may issue a type that is not protected, unless `needsRight`. */
  async checkMayIssue(vct: string, needsRight = false): Promise<void> {
    const isProtected = !needsRight && (await this.valid(PROTECTED_TYPES)).claims.vct_values.includes(vct);
    if (!isProtected && !needsRight) return;
    const { statements, faults } = await this.candidatesOf(ISSUANCE_RIGHT);
    await firstValid(
      { statements: statements.filter(({ claims }) => claims.can_issue.vct === vct), faults },
      `${ISSUANCE_RIGHT} for the ${isProtected ? 'protected ' : ''}type ${quote(vct)}`,
      this.expected,
      this.sources,
    );
  }

  async valid<Type extends V2Type>(type: Type): Promise<V2Statement<Type>> {
    return firstValid(await this.candidatesOf(type), type, this.expected, this.sources);
  }
}
