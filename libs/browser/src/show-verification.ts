import { type Answered, askWallet, loadRequests, VerifierRefusal } from './digital-credentials';
import { qrCode } from './qr-code';

/** The two members of a verification that a page needs. Pass on no others. */
export interface ShownVerification {
  verification_deeplink: string;
  digital_credentials_url?: string;
}

export interface ShowOptions {
  labels?: { button?: string; link?: string; qrCode?: string };
  /** The wallet has answered through the browser. Without it, the page goes to the `redirect_uri`, if there is one. */
  onAnswer?: (answered: Answered) => void;
  /** A VerifierRefusal, or the browser's own error, such as when the person has closed its dialog. */
  onError?: (error: unknown) => void;
}

const LABELS = {
  button: 'Use my wallet',
  link: 'Open the wallet on this device',
  qrCode: 'QR code to scan with your wallet',
};

// Any other 400 is a verdict, which ends the verification.
const mayTryAgain = (error: unknown): boolean =>
  !(error instanceof VerifierRefusal) ||
  error.status !== 400 ||
  error.code === 'AUTHORIZATION_REQUEST_MISSING_ERROR_PARAM';

function follow({ redirect_uri: uri }: Answered): void {
  if (uri) location.assign(uri);
}

/**
 * Fills the element with a button for the Digital Credentials API. Where the browser has none, or no wallet answers
 * through it, it shows a QR code and a link. Resolves to what it has shown first.
 */
export async function showVerification(
  element: Element,
  verification: ShownVerification,
  options: ShowOptions = {},
): Promise<'button' | 'link'> {
  const { verification_deeplink: deeplink, digital_credentials_url: url } = verification;
  const { onAnswer = follow, onError = () => undefined } = options;
  const labels = { ...LABELS, ...options.labels };
  if (['javascript:', 'data:'].includes(new URL(deeplink).protocol))
    throw new TypeError('verification_deeplink is no link to a wallet');
  const link = Object.assign(document.createElement('a'), { href: deeplink, textContent: labels.link });
  const fallback = (): Node[] => [qrCode(deeplink, labels.qrCode), link].filter((node) => node !== undefined);

  // Loaded before the click, because Safari lets the click count only for a moment.
  const requests = url ? await loadRequests(url).catch((error: unknown) => (onError(error), [])) : [];
  if (!url || requests.length === 0) {
    element.replaceChildren(...fallback());
    return 'link';
  }
  const button = Object.assign(document.createElement('button'), {
    type: 'button',
    textContent: labels.button,
  });
  button.addEventListener('click', () => {
    button.disabled = true;
    askWallet(url, requests).then(onAnswer, (error: unknown) => {
      if (mayTryAgain(error)) {
        button.disabled = false;
        element.replaceChildren(button, ...fallback());
      }
      onError(error);
    });
  });
  element.replaceChildren(button);
  return 'button';
}
