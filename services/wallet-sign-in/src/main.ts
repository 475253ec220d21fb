import { runService } from '@svc-trust/service';
import { service } from './service';

await runService(service);
