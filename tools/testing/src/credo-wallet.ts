import { fork } from 'node:child_process';
import { once } from 'node:events';
import { installPeers, PEERS } from '@svc-trust/bootstrap';

/** Starts Credo's holder in a process of its own. It takes one command at a time. */
export async function startCredoWallet(env) {
  await installPeers();
  const child = fork(`${PEERS}/credo-wallet.js`, { env, execArgv: [] });
  const ended = new AbortController();
  child.once('exit', () => ended.abort());
  const answer = async () => {
    const [{ result, error }] = await once(child, 'message', { signal: ended.signal });
    if (error) throw new Error(`Credo: ${error}`);
    return result;
  };
  const run = (command, input) => {
    child.send({ command, input });
    return answer();
  };
  await answer();
  return {
    collect: (deeplink, options) => run('collect', { deeplink, ...options }),
    startSignIn: (deeplink, redirectUri) => run('startSignIn', { deeplink, redirectUri }),
    issuePid: (claims) => run('issuePid', { claims }),
    present: (deeplink, options) => run('present', { deeplink, ...options }),
    stop: () => child.kill(),
  };
}
