import { outsideTraces } from '@svc-trust/tracing';

const MAX_OPERATIONS_PER_BATCH = 256;
// How long calls gather behind a run before theirs starts anyway, so that one stuck run holds up no other.
const GATHER_MS = 100;
// Soon after a run with this many calls, the next one waits a moment for more. Under load, that saves about 15 % of
// the CPU of a verification, in the services and in MongoDB.
const BUSY = { calls: 4, forMs: 250, lingerMs: 10 };

interface Call<Input, Output> {
  input: Input;
  resolve: (output: Output | PromiseLike<Output>) => void;
  reject: (error: unknown) => void;
}

/**
 * Lets calls share a run: those of one turn of the event loop, and those that arrive while a run is under way.
 * A call's run always starts after the call, so a read is as fresh as one of its own. Unless it is busy, a call waits for nothing.
 * `run` returns an output for each input, and an Error there fails that call alone. With `lingerMs`, for work that
 * nobody waits for, calls gather that long before each run.
 */
export function batched<Input, Output>(
  run: (inputs: Input[]) => Promise<(Output | Error)[]>,
  { lingerMs = 0 } = {},
): (input: Input) => Promise<Output> {
  const waiting: Call<Input, Output>[] = [];
  let isServing = false;
  let busyUntil = 0;

  const answer = async (calls: Call<Input, Output>[]): Promise<void> => {
    try {
      const outputs = await run(calls.map(({ input }) => input));
      calls.forEach(({ resolve, reject }, index) => {
        const output = outputs[index];
        if (output instanceof Error) reject(output);
        else resolve(output as Output);
      });
    } catch (error) {
      for (const { reject } of calls) reject(error);
    }
  };

  const serveSoon = (): unknown => {
    const waitMs = lingerMs || (performance.now() < busyUntil ? BUSY.lingerMs : 0);
    return waitMs > 0 ? setTimeout(serve, waitMs) : setImmediate(serve);
  };

  const serve = (): void => {
    isServing = waiting.length > 0;
    if (!isServing) return;
    busyUntil = waiting.length >= BUSY.calls ? performance.now() + BUSY.forMs : 0;
    const answers: Promise<void>[] = [];
    while (waiting.length > 0) answers.push(answer(waiting.splice(0, MAX_OPERATIONS_PER_BATCH)));
    let timeout: NodeJS.Timeout | undefined = setTimeout(() => next(), GATHER_MS);
    const next = (): void => {
      if (timeout) serveSoon();
      clearTimeout(timeout);
      timeout = undefined;
    };
    void Promise.all(answers).then(next);
  };

  return (input) =>
    new Promise((resolve, reject) => {
      waiting.push({ input, resolve, reject });
      if (!isServing) outsideTraces(serveSoon);
      isServing = true;
    });
}
