import type { StepAnswer, Steps } from '../src/messages';

/** Has the playground's server do a step. It never throws. */
export async function ask<Name extends keyof Steps>(
  name: Name,
  input: Parameters<Steps[Name]>[0],
): Promise<StepAnswer<ReturnType<Steps[Name]>> & { isOffline?: true }> {
  try {
    const answer = await fetch(`/steps/${name}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(input),
    });
    if (answer.ok) return (await answer.json()) as StepAnswer<ReturnType<Steps[Name]>>;
    return {
      error: answer.status === 413 ? 'That is too much text.' : 'The playground refused this.',
      calls: [],
    };
  } catch {
    return {
      error: 'The playground does not answer. Is the local stack still running?',
      calls: [],
      isOffline: true,
    };
  }
}
