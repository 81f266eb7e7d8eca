// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer.h"
// The line above must come first.
#include "pub_tool_debuginfo.h"
#include "pub_tool_libcprint.h"

enum { kLongestName = 1000 };

static UInt sites;

static Bool starts_with(const HChar* text, const HChar* start) {
  return VG_(strncmp)(text, start, VG_(strlen)(start)) == 0;
}

Bool is_system_file(const HChar* path) {
  const HChar* const folders[] = {"/lib/", "/lib64/", "/usr/lib", "/usr/share/", "/etc/"};
  for (UInt i = 0; i < sizeof folders / sizeof *folders; ++i) {
    if (starts_with(path, folders[i])) return True;
  }
  return False;
}

static SizeT append(HChar* text, SizeT used, const HChar* name, SizeT length) {
  length = VG_MIN(length, kLongestName - 1);
  VG_(memcpy)(text + used, name, length);
  text[used + length] = '\0';
  return used + length + 1;
}

/// An intrinsic or a container's method is inlined from a system header. The line of interest is
/// the one that called it. Valgrind gives those only as text: "0x1234: function (file:line)".
static SizeT append_callers_line(HChar* text, SizeT used, DiEpoch epoch, Addr instruction) {
  InlIPCursor* const cursor = VG_(new_IIPC)(epoch, instruction);
  SizeT end;
  const HChar* place;
  do {
    place = VG_(strrchr)(VG_(describe_IP)(epoch, instruction, cursor), '(') + 1;
    end = append(text, used, place, VG_(strlen)(place) - 1);
  } while (starts_with(place, "/usr/") && VG_(next_IIPC)(cursor));
  VG_(delete_IIPC)(cursor);
  return end;
}

UInt declare_site(Addr instruction, UInt size) {
  const DiEpoch epoch = VG_(current_DiEpoch)();
  HChar text[3 * kLongestName];
  const HChar* name;
  if (!VG_(get_fnname)(epoch, instruction, &name)) name = "";
  SizeT used = append(text, 0, name, VG_(strlen)(name));

  const HChar* binary = "";
  // The stubs through which a program calls a library lie outside its text.
  const Bool in_text = VG_(DebugInfo_sect_kind)(&binary, instruction) == Vg_SectText;
  if (binary == NULL || *binary != '/') binary = "";
  const struct TracerSite site = {size, in_text && !is_system_file(binary)};

  const HChar* folder;
  UInt line;
  if (!VG_(get_filename_linenum)(epoch, instruction, &name, &folder, &line)) {
    used = append(text, used, "", 0);
  } else if (site.own && (starts_with(folder, "/usr/") || starts_with(name, "/usr/"))) {
    used = append_callers_line(text, used, epoch, instruction);
  } else {
    if (*name == '/') folder = "";
    VG_(snprintf)(text + used, kLongestName, "%s%s%s:%u", folder, *folder ? "/" : "", name, line);
    used += VG_(strlen)(text + used) + 1;
  }
  used = append(text, used, binary, VG_(strlen)(binary));
  emit_with(kEventSite, instruction, sites, &site, sizeof site, text, used);
  return sites++;
}
