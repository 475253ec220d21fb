import type { Certificate } from '@svc-trust/crypto';
import type { ServiceContext } from '@svc-trust/service';
import type { SigningKeys, VerificationStore } from '@svc-trust/verifications';
import type { Collection } from 'mongodb';
import type { Config } from './config';
import type { Statements } from './statements/open-statements';
import type { CompletionWatch } from './verifications/completion-watch';
import type { WalletSide } from './wallet-side';

/** What the handlers work with. */
export interface Management extends ServiceContext<Config> {
  /** Whom the handlers act for, unless a request overrides it. */
  identity: { did: string | undefined; chain: readonly Certificate[] | undefined; url: string };
  walletSide: WalletSide;
  store: VerificationStore;
  signingKeys: Collection<SigningKeys>;
  completions: CompletionWatch;
  statements: Statements | undefined;
}
