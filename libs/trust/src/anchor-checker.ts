import { Refusal } from '@svc-trust/credentials';
import type { Instant } from '@svc-trust/did';
import { FormatError, quote } from '@svc-trust/encoding';
import { reasonOf } from './reason-of';
import type { Claimant, StatementSources, TrustAnchor } from './trust-anchor';
import { AnchorCheckerV1 } from './v1/anchor-checker';
import { AnchorCheckerV2 } from './v2/anchor-checker';

export class AnchorChecker {
  private readonly protocols: { '1.0': AnchorCheckerV1; '2.0': AnchorCheckerV2 };

  constructor(sources: StatementSources) {
    this.protocols = { '1.0': new AnchorCheckerV1(sources), '2.0': new AnchorCheckerV2(sources) };
  }

  /** Refuses unless one of the anchors vouches for this issuer of this type of credential. */
  async check(anchors: readonly TrustAnchor[], claimant: Claimant, askedAt: Instant): Promise<void> {
    // Under 2.0, an anchor that issues needs statements like anyone else.
    if (anchors.some(({ did, protocol }) => did === claimant.issuer && protocol !== '2.0')) return;
    try {
      await Promise.any(anchors.map((anchor) => this.checkAnchor(anchor, claimant, askedAt)));
    } catch (error) {
      const reasons = (error as AggregateError).errors.map(reasonOf).join('; ');
      throw new Refusal(
        'issuer_not_accepted',
        `no trust anchor vouches for ${quote(claimant.issuer)}: ${reasons}`,
      );
    }
  }

  private async checkAnchor(anchor: TrustAnchor, claimant: Claimant, askedAt: Instant): Promise<void> {
    // The issuer is still a stranger's text here, and must not steer the request to another path.
    if (!/^did:[!-~]{1,2048}$/.test(claimant.issuer)) throw new FormatError('it is not a DID');
    await this.protocols[anchor.protocol ?? '1.0'].check(anchor, claimant, askedAt);
  }
}
