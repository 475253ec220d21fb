// Another wallet may scan a code at any time, so the page asks the services how things stand.
import { render } from './render';
import { ask } from './server';
import { type Credential, type Verification, walk } from './walk';

const pause = (): Promise<unknown> => new Promise((resolve) => setTimeout(resolve, 1000));

export async function watchOffer(credential: Credential, isCollecting: () => boolean): Promise<void> {
  const isWanted = (): boolean => walk.credential === credential && !credential.status;
  while (isWanted() && credential.holder !== 'none') {
    await pause();
    const answer = await ask('offerPhase', { id: credential.offer.id });
    if (!isWanted() || isCollecting() || 'error' in answer || answer.result.phase === 'OFFERED') continue;
    const { phase } = answer.result;
    if (phase === 'ISSUED') {
      credential.status = phase;
      // The built-in wallet is named already if the page was reloaded while it collected.
      credential.holder ??= 'other';
      const who = credential.holder === 'other' ? 'Another wallet has collected' : 'The wallet holds';
      walk.notes.collect = { tone: 'good', text: `${who} the credential.` };
    } else if (phase === 'IN_PROGRESS') {
      credential.holder ??= 'other';
      walk.notes.collect = { tone: 'waiting', text: 'A wallet has taken the offer, and is collecting it.' };
    } else {
      credential.holder = 'none';
      walk.notes.collect = { tone: 'bad', text: 'This offer has ended. Create a new one.' };
    }
    render();
  }
}

export async function watchVerification(credential: Credential, verification: Verification): Promise<void> {
  const isWanted = (): boolean => walk.credential?.verification === verification;
  const { id } = verification.request;
  while (!verification.result) {
    const answer = await ask('result', { type: credential.offer.type, id });
    if (!isWanted()) return;
    walk.calls.result = answer.calls;
    walk.notes.result = 'error' in answer ? { tone: 'bad', text: answer.error } : undefined;
    if ('result' in answer && answer.result.state !== 'PENDING') {
      verification.result = answer.result;
      credential.hasBeenVerified = true;
      walk.notes.answer = { tone: 'good', text: 'The wallet has answered.' };
    }
    const hasExpired = answer.calls.some(({ status }) => status === 404);
    if (hasExpired) verification.isAnswered = true;
    render();
    if (hasExpired) return;
    if ('error' in answer) await pause();
  }
  while (!verification.webhook && isWanted()) {
    const answer = await ask('webhook', { subject: id });
    if (answer.isOffline) await pause();
    else verification.webhook = 'error' in answer ? { error: answer.error } : answer.result;
  }
  render();
}
