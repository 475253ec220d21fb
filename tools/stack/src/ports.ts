import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { connect, createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

export function isPortFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}

/** For a server that is starting, from which `isPortFree` could take the port at the wrong moment. */
export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK, () => socket.end(() => resolve(true))).on('error', () =>
      resolve(false),
    );
  });
}

/**
 * A port stays free until its service has started, so another launcher could choose it too. Holding the UDP port
 * of the same number, until this process ends, tells them that it is spoken for.
 */
function reserve(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createSocket('udp4').unref();
    socket.once('error', () => socket.close(() => resolve(false))).bind(port, LOOPBACK, () => resolve(true));
  });
}

/** Ports by name. A name keeps its port from run to run for as long as that is free. */
export class Ports {
  constructor(
    readonly assigned: Record<string, number> = {},
    private readonly onMove: (name: string, from: number, to: number) => void = () => undefined,
  ) {}

  async take(name: string): Promise<number> {
    const known = this.assigned[name];
    if (known !== undefined && (await isPortFree(known))) return known;
    for (;;) {
      // Below the ephemeral range, where an outgoing connection could take the port while its owner restarts.
      const port = randomInt(10_000, 32_000);
      if (Object.values(this.assigned).includes(port) || !(await reserve(port)) || !(await isPortFree(port)))
        continue;
      if (known !== undefined) this.onMove(name, known, port);
      return (this.assigned[name] = port);
    }
  }
}
