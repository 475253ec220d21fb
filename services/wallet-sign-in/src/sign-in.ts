import { trustedPolicy } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import type { Site } from '@svc-trust/web';
import type Provider from 'oidc-provider';
import { Counter } from 'prom-client';
import type { Config } from './config';
import { signInSite } from './pages/site';
import { Verifications, verifierOf } from './presentations/verifier';
import { createProvider } from './provider/create-provider';
import { KeyStore } from './provider/keys';
import { Records } from './provider/records';
import { ProgressStore } from './visits/store';

const KEY_PAUSE_MS = 10_000;
const VERIFIER_PAUSE_MS = 3000;
const ERASURE_PAUSE_MS = 10_000;

/** What the handlers work with. */
export interface SignIn extends ServiceContext<Config> {
  site: Site;
  /** It holds no state, and is replaced when the keys change. */
  provider: Provider;
  records: Records;
  progress: ProgressStore;
  verifications: Verifications;
  outcomes: Counter<'client' | 'result'>;
}

export async function openSignIn(context: ServiceContext<Config>): Promise<SignIn> {
  const { settings, cipher } = context;
  const db = await context.openDatabase();
  const records = await Records.open(db, cipher);
  const keyStore = await KeyStore.open(db, cipher, settings.SIGN_IN_KEY_ROTATION_SEC);
  const verifications = await Verifications.open(
    db,
    verifierOf(settings, context.outbound.fetchUnder(trustedPolicy)),
  );
  let keys = await keyStore.current();
  const signIn: SignIn = {
    ...context,
    site: signInSite(settings),
    provider: createProvider(settings, records, keys),
    records,
    progress: await ProgressStore.open(db, cipher),
    verifications,
    outcomes: new Counter({
      name: 'svc_sign_ins_total',
      help: 'Attempts to sign in that have ended, by client and result',
      labelNames: ['client', 'result'],
      registers: [context.metrics],
    }),
  };
  context.repeat(
    'rotating the signing keys',
    Math.min(KEY_PAUSE_MS, settings.SIGN_IN_KEY_ROTATION_SEC * 250),
    async () => {
      const latest = await keyStore.current();
      if (JSON.stringify(latest) !== JSON.stringify(keys))
        signIn.provider = createProvider(settings, records, (keys = latest));
    },
  );
  context.repeat('erasing abandoned verifications', ERASURE_PAUSE_MS, () =>
    verifications.eraseDue(context.stopping),
  );
  // Probed in the background, because a verifier that hangs must not make readiness time out.
  context.repeat('reaching the verifier at VERIFIER_URL', VERIFIER_PAUSE_MS, () => verifications.probe());
  context.watch('verifier', { essential: false, isUp: () => verifications.isUp });
  return signIn;
}
