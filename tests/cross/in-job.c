// in-job open|closed COMMAND_LINE: runs a command in a Windows job, and then ends the job, as agents and CI runners do.
// A process may ask to leave an open job.
#include <string.h>
#include <windows.h>

int main(int argc, char **argv) {
  HANDLE job = CreateJobObjectA(NULL, NULL);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
  STARTUPINFOA startup = {.cb = sizeof startup};
  PROCESS_INFORMATION child;
  DWORD status = 125;
  if (argc != 3) return status;
  if (strcmp(argv[1], "open") == 0) limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK;
  if (SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
      CreateProcessA(NULL, argv[2], NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL, &startup, &child) &&
      AssignProcessToJobObject(job, child.hProcess)) {
    ResumeThread(child.hThread);
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
  }
  TerminateJobObject(job, 1);
  return status;
}
