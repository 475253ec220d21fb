import { sha256 } from '@svc-trust/crypto';
import type { Router } from '@svc-trust/http';
import { ICON, STYLES } from '@svc-trust/theme';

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

const asset = (body: string, type: string): { path: string; body: string; type: string } => ({
  path: `/assets/${sha256(body).slice(0, 12)}.${type}`,
  body,
  type,
});

export const ASSETS = { styles: asset(STYLES, 'css'), script: asset(script, 'js'), icon: asset(ICON, 'svg') };

export function serveAssets(app: Router): void {
  for (const { path, body, type } of Object.values(ASSETS)) {
    app.get(
      path,
      (_req, res) =>
        void res.type(type).set('cache-control', 'public, max-age=31536000, immutable').send(body),
    );
  }
}
