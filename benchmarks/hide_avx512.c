// Preload this to time AVX2 kernels on a newer processor: ONNX Runtime has no setting for that.
// It makes CPUID trap in this process, and answers without AVX-512, VNNI and AMX. Linux on x86-64.
//
//   cc -shared -fPIC benchmarks/hide_avx512.c -o hide_avx512.so
//   LD_PRELOAD=$PWD/hide_avx512.so python benchmarks/speed.py DATA --only default

#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FEATURES = 7 };  // the CPUID leaf that lists them
static const unsigned char CPUID[] = {0x0f, 0xa2};

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer(int number, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  if (info->si_code != SI_KERNEL || memcmp((void *)registers[REG_RIP], CPUID, sizeof CPUID)) {
    signal(number, SIG_DFL);  // a real fault, which now recurs and ends the process
    return;
  }
  unsigned leaf = registers[REG_RAX], part = registers[REG_RCX], a, b, c, d;
  allow_cpuid(1);
  __cpuid_count(leaf, part, a, b, c, d);
  allow_cpuid(0);
  if (leaf == FEATURES && part == 0) {
    b &= ~(bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL);
    c &= ~(bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512VNNI | bit_AVX512BITALG | bit_AVX512VPOPCNTDQ);
    d = 0;  // AMX and FP16
  } else if (leaf == FEATURES) {
    a = d = 0;  // AVX-VNNI, BF16 and later additions
  }
  registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
  registers[REG_RIP] += sizeof CPUID;
}

__attribute__((constructor)) static void start(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
  if (allow_cpuid(0)) {
    perror("This processor can't trap CPUID");
    exit(1);
  }
}
