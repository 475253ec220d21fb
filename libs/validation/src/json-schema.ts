import type { JsonObject } from '@svc-trust/encoding';
import * as z from 'zod';

const descriptions = z.registry<{ as: unknown }>();

/** zod sees no shape in a transform or a custom check. This names a schema to publish in its place. */
export function describedAs<Schema extends z.ZodType>(schema: Schema, as: z.ZodType): Schema {
  descriptions.add(schema, { as });
  return schema;
}

/** Writes schemas as JSON Schema, for OpenAPI. Each one that has an `id` goes into `named`, and is referred to. */
export class JsonSchemas {
  readonly named: Record<string, JsonObject> = {};

  of(schema: z.ZodType): JsonObject {
    // Inside an array, because zod would not turn the outermost schema into a reference.
    const written = z.toJSONSchema(z.array(schema), {
      io: 'input',
      unrepresentable: 'any',
      override: ({ zodSchema, jsonSchema }) => this.adjust(zodSchema, jsonSchema),
    });
    const { items, $defs } = JSON.parse(
      JSON.stringify(written).replaceAll('"#/$defs/', '"#/components/schemas/'),
    ) as { items: JsonObject; $defs?: Record<string, JsonObject> };
    for (const [id, definition] of Object.entries($defs ?? {})) {
      if (JSON.stringify((this.named[id] ??= definition)) !== JSON.stringify(definition))
        throw new Error(`two different schemas are named ${id}`);
    }
    return items;
  }

  private adjust(schema: z.core.$ZodType, written: z.core.JSONSchema.BaseSchema): void {
    if (written.$ref) return;
    const as = descriptions.get(schema)?.as as z.ZodType | undefined;
    // zod drops the examples and default of whatever has a transform in it.
    const { id: _id, ...annotations } = z.globalRegistry.get(schema) ?? {};
    if (as) for (const keyword of Object.keys(written)) Reflect.deleteProperty(written, keyword);
    Object.assign(written, as && this.of(as), annotations);
    if (written.const !== undefined) written.enum = [written.const];
    delete written.const;
    if (written.minimum === Number.MIN_SAFE_INTEGER) delete written.minimum;
    if (written.maximum === Number.MAX_SAFE_INTEGER) delete written.maximum;
    // Our patterns run after trimming, and some have flags, so they would not mean the same there.
    delete written.pattern;
  }
}
