const REMINDER_MS = 5000;

/**
 * Runs a step and shows that it is still going.
 * @template Result
 * @param {string} label
 * @param {() => Promise<Result>} step
 * @returns {Promise<Result>}
 */
export async function withProgress(label, step) {
  const start = Date.now();
  const seconds = () => ((Date.now() - start) / 1000).toFixed(1);
  console.log(`${label} …`);
  const reminder = setInterval(() => console.log(`  ${label}: ${seconds()} s so far`), REMINDER_MS);
  try {
    const result = await step();
    console.log(`  ${label}: done in ${seconds()} s`);
    return result;
  } finally {
    clearInterval(reminder);
  }
}
