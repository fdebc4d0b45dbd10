// What a process costs, read from Linux's /proc.
import fs from 'node:fs';

/** Linux reports CPU time in ticks of 1/100 s. */
const MS_PER_TICK = 10;

export function usage(pid) {
  const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
  const mebibytes = (field) => Number(status.match(new RegExp(`^${field}:\\s*(\\d+)`, 'm'))[1]) / 1024;
  const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13).map(Number);
  return {
    residentMiB: mebibytes('VmRSS'),
    peakMiB: mebibytes('VmHWM'),
    cpuMs: (user + system) * MS_PER_TICK,
    descriptors: fs.readdirSync(`/proc/${pid}/fd`).length,
  };
}
