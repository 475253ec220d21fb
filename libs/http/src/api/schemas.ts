// What the answers of several services are made of.
import * as z from 'zod';

export const uuid = z.string().meta({ format: 'uuid' });

/** A Date in the code, and ISO 8601 in JSON. */
export const time = z.date().meta({ type: 'string', format: 'date-time' });

export const warningList = z.array(z.string()).meta({
  id: 'Warnings',
  description: 'What is allowed in the request, but probably a mistake. Absent if there is nothing to say.',
});
