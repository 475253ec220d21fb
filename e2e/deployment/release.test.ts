import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { SERVICES } from '@svc-trust/stack';
import { describeWith, runProgram, scratchDirectory, scratchFile } from '@svc-trust/testing';
import { parse } from 'yaml';

describeWith('actionlint', 'shellcheck')('the workflows', () => {
  test('pass actionlint, and the scripts shellcheck', () => {
    const workflows = readdirSync('.github/workflows').map((name) => `.github/workflows/${name}`);
    expect(runProgram('actionlint', workflows)).toMatchObject({ status: 0, stdout: '' });
    const scripts = ['.ci/run', '.ci/cluster', '.ci/tools', '.github/promote', 'docker/build'];
    expect(runProgram('shellcheck', scripts)).toMatchObject({ status: 0, stdout: '' });
  });

  test('build an image of each program', () => {
    const { jobs } = parse(readFileSync('.github/workflows/images.yml', 'utf8'));
    expect(jobs.build.strategy.matrix.program).toEqual(['cli', ...SERVICES].sort());
  });
});

/** A repository, and a stand-in for `docker buildx imagetools` that keeps each tag's digest in a file. */
function project() {
  const [cwd, tags] = [scratchDirectory(), scratchDirectory()];
  const docker = scratchFile(
    `#!/bin/sh\ncd ${tags}\nif [ "$3" = inspect ]; then cat "\${4#*/}"; else echo "{\\"digest\\": \\"\${6#*@}\\"}" > "\${5#*/}"; fi\n`,
    'docker',
  );
  chmodSync(docker, 0o755);
  mkdirSync(join(cwd, 'services', 'issuer'), { recursive: true });
  const git = (...args) =>
    runProgram('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.org', ...args], {
      cwd,
    }).stdout.trim();
  git('init');
  return {
    git,
    build: (version, programs = ['issuer', 'cli']) => {
      writeFileSync(join(cwd, 'package.json'), JSON.stringify({ version }));
      git('commit', '--allow-empty', '-m', version);
      for (const program of programs)
        writeFileSync(
          join(tags, `${program}:sha-${git('rev-parse', 'HEAD')}`),
          JSON.stringify({ digest: `${program}-${version}` }),
        );
    },
    promote: (stage) =>
      runProgram(resolve('.github/promote'), ['registry', stage], {
        cwd,
        env: { PATH: `${dirname(docker)}:${process.env.PATH}` },
      }).stderr,
    digest: (tag) => JSON.parse(readFileSync(join(tags, `issuer:${tag}`), 'utf8')).digest,
  };
}

describeWith('jq', 'git')('promotion', () => {
  const ALL = ['staging', 'rc', 'stable'];

  test('goes through staging and rc to stable with the same digest, and skips no stage', () => {
    const { build, promote, digest, git } = project();
    build('1.0.0');
    expect(promote('rc')).toContain('promote it to staging first');
    expect(promote('staging')).toBe('');
    expect(promote('stable')).toContain('promote it to rc first');
    expect(['rc', 'stable'].map(promote)).toEqual(['', '']);
    expect([...ALL, '1.0.0'].map(digest)).toEqual(Array(4).fill('issuer-1.0.0'));
    git('tag', 'v1.0.0');
    expect(promote('stable')).toContain('released already');
  });

  test('moves no tag if one image is missing, and not `stable` for a patch of an older release', () => {
    const { build, promote, digest, git } = project();
    build('1.10.0');
    ALL.forEach(promote);
    git('tag', 'v1.10.0');
    build('1.11.0', ['issuer']);
    expect(promote('staging')).toContain('published no cli');
    expect(digest('staging')).toBe('issuer-1.10.0');
    build('1.9.1');
    ALL.forEach(promote);
    expect(['1.9.1', 'stable'].map(digest)).toEqual(['issuer-1.9.1', 'issuer-1.10.0']);
  });
});
