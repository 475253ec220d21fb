// A PKCS#11 module that passes calls on to REAL_MODULE, and misbehaves while certain files are in FOLDER.
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

typedef unsigned long Word;
typedef Word (*Function)(Word, Word, Word, Word, Word);

// Places in the standard's list of functions, and in its token information.
enum { GET_TOKEN_INFO = 6, LOGIN = 18, SIGN_INIT = 42, SIGN = 43, FLAGS_AT = 96 };
enum { DEVICE_ERROR = 0x30, PIN_INCORRECT = 0xa0, PIN_FINAL_TRY = 0x20000 };

static struct { unsigned char version[2]; Function at[68]; } *real, ours;

#define IS_SET(fault) (access(FOLDER "/" fault, F_OK) == 0)

static void note(const char *call) {
  FILE *calls = fopen(FOLDER "/calls", "a");
  fprintf(calls, "%s\n", call);
  fclose(calls);
}

static Word get_token_info(Word slot, Word info, Word c, Word d, Word e) {
  Word result = real->at[GET_TOKEN_INFO](slot, info, c, d, e);
  if (IS_SET("final-try")) *(Word *)(info + FLAGS_AT) |= PIN_FINAL_TRY;
  return result;
}

static Word login(Word a, Word b, Word c, Word d, Word e) {
  note("C_Login");
  return IS_SET("changed-pin") ? PIN_INCORRECT : real->at[LOGIN](a, b, c, d, e);
}

static Word sign_init(Word a, Word b, Word c, Word d, Word e) {
  note("C_SignInit");
  while (IS_SET("stuck-C_SignInit")) usleep(10000);
  return IS_SET("changed-pin") ? DEVICE_ERROR : real->at[SIGN_INIT](a, b, c, d, e);
}

static Word sign(Word a, Word b, Word c, Word d, Word e) {
  while (IS_SET("stuck-C_Sign")) usleep(10000);
  return real->at[SIGN](a, b, c, d, e);
}

Word C_GetFunctionList(void **list) {
  Word (*get_real)(void *) = dlsym(dlopen(REAL_MODULE, RTLD_NOW), "C_GetFunctionList");
  Word result = get_real(&real);
  ours = *real;
  ours.at[GET_TOKEN_INFO] = get_token_info;
  ours.at[LOGIN] = login;
  ours.at[SIGN_INIT] = sign_init;
  ours.at[SIGN] = sign;
  *list = &ours;
  return result;
}
