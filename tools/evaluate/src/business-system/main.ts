// A business system and a wallet. They run in a pod, so that their calls take the ways that users' calls do.
import { runTrustLoop } from '@svc-trust/stack';
import { ecosystemInCluster } from './ecosystem';

await runTrustLoop(ecosystemInCluster(), new AbortController().signal);
