import { runService } from '@svc-trust/runtime';
import { service } from './service';

await runService(service);
