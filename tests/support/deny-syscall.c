// deny-syscall connect|mkdir COMMAND...: runs a command under a seccomp filter, as an agent's sandbox does.
// `connect` then fails with EPERM, and `mkdir` as on a read-only mount.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_mkdir
#define SYS_mkdir SYS_mkdirat
#endif

int main(int argc, char **argv) {
  if (argc < 3) return 125;
  int is_connect = strcmp(argv[1], "connect") == 0;
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, is_connect ? SYS_connect : SYS_mkdir, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (is_connect ? EPERM : EROFS)),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) {
    execv(argv[2], argv + 2);
  }
  perror("deny-syscall");
  return 125;
}
