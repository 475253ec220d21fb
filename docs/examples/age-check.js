import express from 'express';
import { verifierClient } from 'svc-trust/client';

const { VERIFIER_URL, VERIFIER_API_KEY, ISSUER_DID, PORT } = process.env;
const verifier = verifierClient({ url: VERIFIER_URL, apiKey: VERIFIER_API_KEY });
const claims = [{ path: ['age_over_18'] }];
const credentials = [{ id: 'age', format: 'dc+sd-jwt', meta: { vct_values: ['demo-id-v1'] }, claims }];
const request = { profile: 'oid4vp-1.0', accepted_issuer_dids: [ISSUER_DID], dcql_query: { credentials } };

const app = express();
app.post('/age-checks', async (req, res) => {
  const { id, verification_deeplink } = await verifier.createVerification(request);
  res.json({ id, deeplink: verification_deeplink });
});
app.get('/age-checks/:id', async (req, res) => {
  const { wallet_response } = await verifier.waitForResult(req.params.id);
  res.json({ adult: wallet_response.credential_subject_data?.age?.[0].age_over_18 === true });
});
app.listen(PORT, '127.0.0.1');
