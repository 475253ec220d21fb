import { ApiRefusal } from '@svc-trust/client';
import { Refusal } from '@svc-trust/credentials';
import {
  collect,
  decline,
  disclose,
  type HeldCredential,
  present,
  readBrowserRequest,
  readRequest,
  type RequestOptions,
  respond,
} from '@svc-trust/wallet';
import { LRUCache } from 'lru-cache';
import { DEMO_TYPES, pathOf, QUERY_ID } from './demo-types';
import { PlainRefusal } from './explain';
import type { StepHandlers } from './steps';

/** The wallet's steps. It holds one credential for each offer, in memory, and answers only the verifier at `verifierUrl`. */
export function builtInWallet(
  verifierUrl: string,
  options: RequestOptions,
): Pick<StepHandlers, 'collect' | 'answer' | 'signIn'> {
  const credentials = new LRUCache<string, HeldCredential>({ max: 1000 });
  const heldFor = (offerId: string): HeldCredential => {
    const held = credentials.get(offerId);
    if (held) return held;
    throw new PlainRefusal(
      'The built-in wallet was emptied when the stack restarted. Create a new offer in step 1.',
    );
  };

  return {
    collect: async ({ id, deeplink }) => {
      const [held] = await collect(deeplink);
      credentials.set(id, held);
      return null;
    },

    answer: async ({ offer, request: { deeplink, browserApiUrl, question }, disclose: names }) => {
      const held = heldFor(offer.id);
      const request =
        browserApiUrl && question.origin
          ? await readBrowserRequest(browserApiUrl, question.origin, options)
          : await readRequest(deeplink, options);
      const paths = names?.map((name) => pathOf(DEMO_TYPES[offer.type], name));
      try {
        await (paths
          ? respond(request, { vp_token: { [QUERY_ID]: [await disclose(held, paths, request)] } })
          : decline(request));
      } catch (error) {
        // A refused presentation is a result, which the next step reads.
        if (!(error instanceof ApiRefusal && error.status === 400)) throw error;
      }
      return null;
    },

    signIn: async ({ id, code }) => {
      if (!URL.parse(code.trim())?.searchParams.get('request_uri')?.startsWith(`${verifierUrl}/`))
        throw new PlainRefusal(
          "That is not the code of the shop's sign-in page. It starts with openid4vp://.",
        );
      try {
        return await present(await readRequest(code.trim(), options), [heldFor(id)]);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        throw new PlainRefusal(
          'The wallet sent nothing, so the shop keeps waiting. Either you chose its other button, or it asks for an adult and this person is under 18.',
        );
      }
    },
  };
}
