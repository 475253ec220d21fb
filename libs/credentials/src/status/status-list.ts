import { constants, deflateSync, inflateSync } from 'node:zlib';
import { decodeBase64url, FormatError, isObject, quote, showBytes } from '@svc-trust/encoding';

export const STATUS_BITS = [1, 2, 4, 8] as const;
export type StatusBits = (typeof STATUS_BITS)[number];

export const Status = { valid: 0, revoked: 1, suspended: 2 } as const;
export type Status = (typeof Status)[keyof typeof Status];

export const DEFAULT_MAX_INFLATED_BYTES = 1024 * 1024;

// W3C status lists use gzip, and their code gets reused.
const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** The `status_list` claim of a Status List Token. */
export interface EncodedStatusList {
  bits: StatusBits;
  lst: string;
}

/** A Token Status List: entries of `bits` bits, packed from each byte's lowest bit up. */
export class StatusList {
  constructor(
    readonly bits: StatusBits,
    readonly bytes: Buffer,
  ) {}

  static empty(bits: StatusBits, length: number): StatusList {
    return new StatusList(bits, Buffer.alloc(Math.ceil((length * bits) / 8)));
  }

  static decode(claim: unknown, maxBytes = DEFAULT_MAX_INFLATED_BYTES): StatusList {
    if (!isObject(claim) || typeof claim.lst !== 'string')
      throw new FormatError('status_list must hold bits and lst');
    const bits = STATUS_BITS.find((allowed) => allowed === claim.bits);
    if (!bits) throw new FormatError(`status_list.bits is ${quote(claim.bits)}, not 1, 2, 4 or 8`);
    const compressed = decodeBase64url(claim.lst.replace(/={1,2}$/, ''), 'status_list.lst');
    try {
      return new StatusList(bits, inflateSync(compressed, { maxOutputLength: maxBytes }));
    } catch (error) {
      throw new FormatError(
        (error as { code?: string }).code === 'ERR_BUFFER_TOO_LARGE'
          ? `status_list.lst exceeds the limit of ${showBytes(maxBytes)} once inflated`
          : `status_list.lst ${isGzip(compressed) ? 'is gzip' : 'does not inflate'}; it must be a zlib stream (RFC 1950)`,
      );
    }
  }

  get length(): number {
    return (this.bytes.length * 8) / this.bits;
  }

  get(index: number): number {
    const { byte, shift, mask } = this.locate(index);
    return (this.bytes.readUInt8(byte) >> shift) & mask;
  }

  set(index: number, value: number): void {
    const { byte, shift, mask } = this.locate(index);
    if ((value & mask) !== value)
      throw new RangeError(`the status ${value} does not fit in ${this.bits} bits`);
    this.bytes.writeUInt8((this.bytes.readUInt8(byte) & ~(mask << shift)) | (value << shift), byte);
  }

  encode(): EncodedStatusList {
    // The standard recommends the highest level, and some readers know only the header that it writes, 78 DA.
    const compressed = deflateSync(this.bytes, { level: constants.Z_BEST_COMPRESSION });
    return { bits: this.bits, lst: compressed.toString('base64url') };
  }

  private locate(index: number): { byte: number; shift: number; mask: number } {
    if (!Number.isInteger(index) || index < 0 || index >= this.length) {
      throw new FormatError(`it has ${this.length} entries, so it has no index ${index}`);
    }
    const bit = index * this.bits;
    return { byte: bit >> 3, shift: bit & 7, mask: (1 << this.bits) - 1 };
  }
}
