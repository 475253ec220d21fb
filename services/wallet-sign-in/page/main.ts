// The page that waits for a wallet. Without this script it has the link, the QR code and a button to go on.
import { askWallet, loadRequests, VerifierRefusal } from '@svc-trust/browser';

const POLL_INTERVAL_MS = 1000;
const LOOK_TIMEOUT_MS = 15_000;
// So many 503s in a row are an outage, whose page has the ways on.
const MAX_REFUSALS = 5;

interface Status {
  next: 'wait' | 'reload' | 'stop';
  text?: string;
}

async function offerBrowserApi(place: HTMLElement): Promise<void> {
  const [{ url }, button] = [place.dataset, place.querySelector('button')];
  // Loaded before the click, because Safari lets the click count only for a moment.
  const requests = url ? await loadRequests(url).catch(() => []) : [];
  if (!url || !button || requests.length === 0) return;
  place.hidden = false;
  document.getElementById('same-device')?.classList.add('quiet');
  button.addEventListener('click', () => {
    askWallet(url, requests).then(
      ({ redirect_uri: uri = location.href }) => location.assign(uri),
      (error: unknown) => {
        // A verdict shows in the status.
        const isVerdict = error instanceof VerifierRefusal && error.status === 400;
        document.getElementById('no-wallet')?.toggleAttribute('hidden', isVerdict);
      },
    );
  });
}

async function follow(line: HTMLElement): Promise<void> {
  const { url = '', unreachable } = line.dataset;
  let refusals = 0;
  // Cancelling changes the status, and a reload would cut off the way back to the site.
  const leaving = new AbortController();
  addEventListener('submit', () => leaving.abort());
  const look = async (): Promise<Status> => {
    const answer = await fetch(url, { signal: AbortSignal.timeout(LOOK_TIMEOUT_MS) });
    // A proxy's own error is no JSON, and reloading would then lose this page.
    const status = (await answer.json()) as Status;
    refusals = answer.ok ? 0 : refusals + 1;
    return answer.ok ? status : { next: refusals < MAX_REFUSALS ? 'wait' : 'reload', text: unreachable };
  };
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
    const { next, text } = await look().catch((): Status => ({ next: 'wait', text: unreachable }));
    if (leaving.signal.aborted) return;
    if (next === 'reload') {
      location.reload();
      return;
    }
    // A screen reader speaks each change.
    if (text && line.textContent.trim() !== text) line.textContent = text;
    if (next === 'stop') {
      for (const id of ['ways', 'ways-on']) document.getElementById(id)?.remove();
      return;
    }
  }
}

const [place, line] = [document.getElementById('browser-api'), document.getElementById('status')];
if (place) void offerBrowserApi(place);
if (line) void follow(line);
