import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { access, constants, link, mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parse } from 'dotenv';
import { readFile as readText } from '../../terminal';
import type { Destination, Slot } from './destination';

const PRIVATE = { mode: 0o600, flush: true };

/** An env file, and beside it a folder with the owner's keys. Each appears whole or not at all. */
export async function envFileDestination(path: string): Promise<Destination> {
  // A DID must not be published before it is known that its keys can be kept.
  await mkdir(dirname(path), { recursive: true });
  await access(dirname(path), constants.W_OK);
  return { settings: envFile(path), owner: folder(`${path}.owner`) };
}

function envFile(path: string): Slot {
  return {
    description: path,
    read: () => Promise.resolve(existsSync(path) ? readText(path, (text) => parse(text)) : undefined),
    create: async (entries) => {
      // Quoted, because a key id has a "#", and on one line, because Docker reads no more.
      const lines = Object.entries(entries).map(
        ([name, value]) => `${name}='${value.trim().replaceAll('\n', '\\n')}'\n`,
      );
      const draft = `${path}.${randomUUID()}`;
      await writeFile(draft, lines.join(''), PRIVATE);
      await link(draft, path).finally(() => rm(draft));
    },
  };
}

function folder(path: string): Slot {
  return {
    description: path,
    read: async () => {
      if (!existsSync(path)) return undefined;
      const files = (await readdir(path, { withFileTypes: true })).filter((entry) => entry.isFile());
      const entries = files.map(
        async ({ name }) => [name, await readFile(join(path, name), 'utf8')] as const,
      );
      return Object.fromEntries(await Promise.all(entries));
    },
    create: async (entries) => {
      const draft = `${path}.${randomUUID()}`;
      await mkdir(draft, { mode: 0o700 });
      for (const [name, content] of Object.entries(entries))
        await writeFile(join(draft, name), content, PRIVATE);
      await rename(draft, path);
    },
  };
}
