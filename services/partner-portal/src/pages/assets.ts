import { sha256 } from '@svc-trust/crypto';
import type { Express } from 'express';
import styles from './portal.css';

// The pages work without it. It adds the copy buttons, and keeps a reload from repeating a form or a notice.
const script = `
history.replaceState(null, '', document.body.dataset.address ?? location.href.replace(/[?]done=.*/, ''));
for (const button of document.querySelectorAll('[data-copy]')) {
  button.hidden = !navigator.clipboard;
  button.addEventListener('click', async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = 'Copied';
    setTimeout(() => (button.textContent = 'Copy'), 2000);
  });
}
document.querySelector('[aria-invalid=true]')?.focus();
`;

const icon =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><path fill="#17406b" d="M16 2 4 6v10c0 7 5 12 12 14 7-2 12-7 12-14V6z"/>' +
  '<path fill="none" stroke="#fff" stroke-width="3" d="m10 16 4 4 8-9"/></svg>';

const asset = (body: string, type: string): { path: string; body: string; type: string } => ({
  path: `/assets/${sha256(body).slice(0, 12)}.${type}`,
  body,
  type,
});

export const ASSETS = { styles: asset(styles, 'css'), script: asset(script, 'js'), icon: asset(icon, 'svg') };

export function serveAssets(app: Express): void {
  for (const { path, body, type } of Object.values(ASSETS)) {
    app.get(
      path,
      (_req, res) =>
        void res.type(type).set('cache-control', 'public, max-age=31536000, immutable').send(body),
    );
  }
}
