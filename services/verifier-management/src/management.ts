import type { ServiceContext } from '@svc-trust/service';
import type { SigningKeys, VerificationStore } from '@svc-trust/verifications';
import type { Collection } from 'mongodb';
import type { Config } from './config';
import type { CompletionWatch } from './verifications/completion-watch';

/** What the handlers work with. */
export interface Management extends ServiceContext<Config> {
  /** Whom the handlers act for, unless a request overrides it. */
  identity: { did: string; url: string };
  store: VerificationStore;
  signingKeys: Collection<SigningKeys>;
  completions: CompletionWatch;
}
