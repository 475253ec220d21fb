import { expect, test } from '@jest/globals';
import { describeVectors } from '@svc-trust/testing';
import { readTrustStatement } from './read-statement';

describeVectors('trust', ({ json }) => {
  test.each(json('index.json'))('$file', ({ file, expected }) => {
    const { _sd_alg, ...claims } = expected.claims;
    const issuer = claims.iss ?? expected.header.kid.split('#')[0];
    expect(readTrustStatement(json(file).token)).toMatchObject({
      type: claims.vct,
      subject: claims.sub,
      issuer,
      claims,
    });
  });
});
