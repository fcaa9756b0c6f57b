// Stands in for bcryptprimitives.dll, which Rust's library imports and Wine 8 lacks.
#include <windows.h>
// This needs the types of the one above.
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, (ULONG)count); }
