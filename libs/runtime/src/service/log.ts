import type { Writable } from 'node:stream';
import winston from 'winston';

export type Logger = winston.Logger;

export function createLog(service: string, level: string, stream: Writable = process.stdout): Logger {
  return winston.createLogger({
    level: level === 'silent' ? 'error' : level,
    silent: level === 'silent',
    defaultMeta: { service },
    format: winston.format.combine(winston.format.timestamp(), winston.format.json({ deterministic: false })),
    // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- winston types this class as an interface
    transports: new winston.transports.Stream({ stream }),
  });
}
