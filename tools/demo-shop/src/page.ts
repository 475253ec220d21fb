export interface Visitor {
  isAdult?: boolean;
  customer?: { name: string; visits: number };
  /** Why the last sign-in failed. */
  problem?: string;
}

const escaped = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

const STYLES = `
  body { font: 1rem/1.5 system-ui, sans-serif; color: #2b2118; background: #fbf7f0; max-width: 38rem; margin: 2rem auto; padding: 0 1rem }
  section { margin: 1.5rem 0; padding: 0.25rem 1.25rem 1.25rem; background: #fff; border: 1px solid #e2d8c8; overflow-wrap: anywhere }
  a, button { display: inline-block; padding: 0.7rem 1.1rem; border: 0; font: inherit; color: #fff; background: #7a2e3b; text-decoration: none; cursor: pointer }
  pre { white-space: pre-wrap }
  [role=alert] { padding: 0.75rem 1rem; color: #8c1a15; background: #fbeae9 }`;

const { ISSUER_URL = '' } = process.env;
const TRIAL_WALLET = `npx svc-trust wallet request ${ISSUER_URL} demo-age --account partner
npx svc-trust wallet request ${ISSUER_URL} demo-pid --account partner
npx svc-trust wallet present --allow-insecure-loopback '<the code, as text>'`;

function greeting({ name, visits }: NonNullable<Visitor['customer']>): string {
  return visits === 1
    ? `Welcome, ${escaped(name)}. This is your first visit.`
    : `Welcome back, ${escaped(name)}. This is visit number ${visits}.`;
}

export function shopPage({ isAdult, customer, problem }: Visitor): string {
  const cellar = isAdult
    ? '<p>You have proved that you are 18 or older, so the cellar is open.</p>'
    : '<p>It is for adults. We ask only whether you are 18, and learn neither your name nor your birthday.</p><a href="/prove-age">Prove my age</a>';
  const account = customer
    ? `<p>${greeting(customer)}</p>`
    : '<p>There is no password. We get your name, and know you when you return.</p><a href="/sign-in">Sign in with your wallet</a>';
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Demo Shop</title>
<link rel="icon" href="data:,">
<style>${STYLES}</style>
<main>
  <h1>Demo Shop</h1>
  ${problem ? `<p role="alert">The sign-in did not succeed: ${escaped(problem)}.</p>` : ''}
  <section><h2>The wine cellar</h2>${cellar}</section>
  <section><h2>Your account</h2>${account}</section>
  ${isAdult || customer ? '<form method="post" action="/sign-out"><button>Sign out</button></form>' : ''}
  <section>
    <h2>No wallet at hand?</h2>
    <p>Fill the trial wallet with the first two commands, in the checkout. Answer the sign-in page with the third.</p>
    <pre>${escaped(TRIAL_WALLET)}</pre>
  </section>
</main>`;
}
