import type { IncomingMessage } from 'node:http';

interface Slot<Value> {
  entry?: [IncomingMessage, Value];
}

/**
 * A Map by request, in the order of insertion, that lets go of what is deleted. A busy Map leaves old tables behind,
 * which keep its members alive through V8's cheap collections, so every request would end up in the old heap.
 */
export class RequestMap<Value> {
  private readonly byRequest = new WeakMap<IncomingMessage, Slot<Value>>();
  private readonly slots = new Set<Slot<Value>>();

  get size(): number {
    return this.slots.size;
  }

  get(req: IncomingMessage): Value | undefined {
    return this.byRequest.get(req)?.entry?.[1];
  }

  set(req: IncomingMessage, value: Value): void {
    const slot = this.byRequest.get(req) ?? {};
    slot.entry = [req, value];
    this.byRequest.set(req, slot);
    this.slots.add(slot);
  }

  delete(req: IncomingMessage): void {
    const slot = this.byRequest.get(req);
    if (slot && this.slots.delete(slot)) slot.entry = undefined;
  }

  *[Symbol.iterator](): Iterator<[IncomingMessage, Value]> {
    for (const { entry } of this.slots) if (entry) yield entry;
  }
}
