// What every page loads. The pages work without it.

const COPIED_MS = 2000;
const MAX_INSPECTED_BYTES = 2 * 1024 * 1024;

// A reload must not repeat a form or a notice.
history.replaceState(null, '', document.body.dataset.address ?? location.href.replace(/[?]done=.*/, ''));

// A page that the browser has kept holds forms that may be used up.
addEventListener('pageshow', ({ persisted }) => {
  if (persisted) location.reload();
});

for (const button of document.querySelectorAll<HTMLButtonElement>('[data-copy]')) {
  const [{ copy: id = '', copied = '' }, label] = [button.dataset, button.textContent];
  button.hidden = !('clipboard' in navigator);
  button.addEventListener('click', () => {
    void navigator.clipboard.writeText(document.getElementById(id)?.textContent ?? '').then(() => {
      button.textContent = copied;
      setTimeout(() => (button.textContent = label), COPIED_MS);
    });
  });
}

async function mustWithhold(input: HTMLInputElement): Promise<boolean> {
  const text = (await input.files?.[0]?.slice(0, MAX_INSPECTED_BYTES).text()) ?? '';
  // Text in UTF-16 has a zero byte beside each letter.
  return new RegExp(input.dataset.withhold ?? '').test(text.replaceAll('\0', ''));
}

for (const input of document.querySelectorAll<HTMLInputElement>('[data-withhold]')) {
  input.form?.addEventListener('submit', (event) => {
    event.preventDefault();
    void mustWithhold(input).then((isWithheld) => {
      document.getElementById(`${input.id}-withheld`)?.toggleAttribute('hidden', !isWithheld);
      if (!isWithheld) input.form?.submit();
    });
  });
}

document.querySelector<HTMLElement>('[aria-invalid=true]')?.focus();
