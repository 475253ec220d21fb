import type { ServiceContext } from '@svc-trust/service';
import type { Collection } from 'mongodb';
import type { Config } from './config';
import type { Delivery } from './deliveries/store';
import type { DeliveryWorker } from './deliveries/worker';
import type { Endpoints } from './endpoints/endpoints';

/** What the handlers work with. */
export interface Dispatcher extends ServiceContext<Config> {
  endpoints: Endpoints;
  deliveries: Collection<Delivery>;
  worker: DeliveryWorker;
}
