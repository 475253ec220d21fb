// Credo's OpenID4VP verifier on Express. Its records and keys stay in memory, which favours it.
import { OpenId4VcModule } from '@credo-ts/openid4vc';
import express from 'express';
import { startAgent } from './credo-agent.js';

const port = Number(process.env.PORT);
const app = express();
const agent = await startAgent({
  allowInsecureHttpUrls: true,
  modules: {
    openid4vc: new OpenId4VcModule({ app, verifier: { baseUrl: `http://127.0.0.1:${port}/oid4vp` } }),
  },
});

const { keyId } = await agent.kms.createKey({ type: { kty: 'EC', crv: 'P-256' } });
const { didState } = await agent.dids.create({ method: 'jwk', options: { keyId } });
const { verifier } = agent.openid4vc;
const { verifierId } = await verifier.createVerifier();

// The path and the two fields are ours, so that one client drives both.
app.post('/management/api/verifications', express.json(), async (req, res) => {
  const { verificationSession } = await verifier.createAuthorizationRequest({
    verifierId,
    version: 'v1',
    responseMode: 'direct_post',
    requestSigner: { method: 'did', didUrl: `${didState.did}#0` },
    dcql: { query: req.body.dcql_query },
  });
  res.json({ verification_url: verificationSession.authorizationRequestUri });
});
app.listen(port, '127.0.0.1').keepAliveTimeout = 65_000;
