import type { Writable } from 'node:stream';
import winston from 'winston';

export type Logger = winston.Logger;

/** Writes JSON lines. */
export function createLog(service: string, level: string, stream: Writable = process.stdout): Logger {
  const { combine, json, timestamp } = winston.format;
  return winston.createLogger({
    level: level === 'silent' ? 'error' : level,
    silent: level === 'silent',
    defaultMeta: { service },
    format: combine(timestamp(), json({ deterministic: false })),
    // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- winston types this class as an interface
    transports: new winston.transports.Stream({ stream }),
  });
}
