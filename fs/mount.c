#include "mount.h"

#include "base/file.h"
#include "emulator/diagnosis.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define STANDARD_STREAMS 3

/* What libfuse prints is turned into our error. And fusermount3 stays behind to unmount should we
 * die: it must not hold the caller's pipes open, nor print to them later. */
struct capture {
    int saved[STANDARD_STREAMS];
    int file;
};

static struct capture capture_begin(void)
{
    struct capture capture = {.file = memfd_create("libfuse", MFD_CLOEXEC)};
    for (int fd = 0; fd < STANDARD_STREAMS; fd++) {
        capture.saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, STANDARD_STREAMS);
        dup2(capture.file, fd);
    }
    return capture;
}

static char *capture_end(const struct capture *capture)
{
    for (int fd = 0; fd < STANDARD_STREAMS; fd++) {
        dup2(capture->saved[fd], fd);
        close(capture->saved[fd]);
    }
    char text[400];
    ssize_t length = pread(capture->file, text, sizeof text, 0);
    close(capture->file);
    return g_strstrip(g_strndup(text, (size_t)MAX(length, 0)));
}

struct fuse_session *mount_prepare(struct fs *fs, char *const *options, struct emu_error *err)
{
    struct fuse_args arguments = FUSE_ARGS_INIT(0, NULL);
    fuse_opt_add_arg(&arguments, "emufs");
    fuse_opt_add_arg(&arguments, "-oauto_unmount,fsname=emufs,subtype=emufs");
    for (; options && *options; options++) {
        fuse_opt_add_arg(&arguments, "-o");
        fuse_opt_add_arg(&arguments, *options);
    }

    struct fuse_lowlevel_ops operations;
    fs_operations(&operations);
    struct capture capture = capture_begin();
    struct fuse_session *session = fuse_session_new(&arguments, &operations, sizeof operations, fs);
    g_autofree char *said = capture_end(&capture);
    fuse_opt_free_args(&arguments);
    if (!session)
        emu_fail(err, EMU_INVALID, "%s", said);
    return session;
}

static bool is_empty(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    return !folder || !g_dir_read_name(folder);
}

/* `path` is absolute, and need not exist. */
static bool lies_in(const char *path, const struct stat *folder)
{
    g_autofree char *start = g_strdup(path);
    for (char *end = start + strlen(start); end; end = strrchr(start, '/')) {
        struct stat found;
        *end = '\0';
        if (stat(start, &found) == 0)
            return found.st_dev == folder->st_dev && found.st_ino == folder->st_ino;
    }
    return false;
}

static bool check_mountpoint(const char *path, struct emu_error *err)
{
    struct stat own;
    struct stat above;
    g_autofree char *parent = g_build_filename(path, "..", NULL);
    if (stat(path, &own) != 0) {
        if (errno == ENOTCONN)
            return emu_fail(err, EMU_IO, "%s is a dead mount; run fusermount3 -u on it first",
                            path);
        return emu_fail_errno(err, errno, "cannot mount on %s", path);
    }
    if (!S_ISDIR(own.st_mode))
        return emu_fail(err, EMU_IO, "cannot mount on %s, which is not a folder", path);
    g_autofree char *marker = g_build_filename(path, "ctl", "pause", NULL);
    if (stat(parent, &above) == 0 && above.st_dev != own.st_dev && access(marker, F_OK) == 0)
        return emu_fail(err, EMU_BUSY, "emufs is mounted on %s already", path);

    /* The daemon would wait for itself for ever on opening a file that the mount covers. */
    if (!is_empty(path))
        return emu_fail(err, EMU_IO, "cannot mount on %s, which is not empty; use an empty folder",
                        path);
    g_autofree char *store = file_state_folder();
    if (lies_in(store, &own))
        return emu_fail(err, EMU_IO, "cannot mount on %s, since emufs keeps its data in %s", path,
                        store);
    return true;
}

/* If we are killed, fusermount3 sees its socket close, and unmounts only if /dev/fuse is closed by
 * then. Linux releases a dead process's highest descriptor first, and libfuse puts the socket just
 * above the device. So keep a copy of the device above the socket. */
static int copy_device(struct fuse_session *session)
{
    int device = fuse_session_fd(session);
    return fcntl(device, F_DUPFD_CLOEXEC, device);
}

bool mount_attach(struct fuse_session *session, const char *mountpoint, int *device,
                  struct emu_error *err)
{
    if (!check_mountpoint(mountpoint, err))
        return false;
    /* With auto_unmount, fusermount3 fails on a symbolic link. */
    g_autofree char *real = realpath(mountpoint, NULL);
    if (!real)
        return emu_fail_errno(err, errno, "cannot mount on %s", mountpoint);
    struct capture capture = capture_begin();
    bool mounted = fuse_session_mount(session, real) == 0;
    *device = mounted ? copy_device(session) : -1;
    g_autofree char *said = capture_end(&capture);
    return mounted ||
           emu_fail(err, EMU_IO, "cannot mount on %s (see emufs --check): %s", mountpoint, said);
}

void mount_detach(struct fuse_session *session, int device)
{
    if (device >= 0)
        close(device);
    fuse_session_unmount(session);
}

void mount_diagnose(struct emu_diagnosis *diagnosis)
{
    g_autofree char *helper = g_find_program_in_path("fusermount3");
    if (!helper)
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "fuse",
                      "fusermount3 is missing; install the fuse3 package");
    else if (access("/dev/fuse", F_OK) != 0)
        diagnosis_add(
            diagnosis, EMU_VERDICT_FAULT, "fuse",
            "/dev/fuse is missing; run modprobe fuse, or pass the device to the container");
    else if (access("/dev/fuse", R_OK | W_OK) != 0)
        diagnosis_add(diagnosis, EMU_VERDICT_FAULT, "fuse",
                      "this user may not open /dev/fuse; its usual mode is 0666");
    else
        diagnosis_add(diagnosis, EMU_VERDICT_OK, "fuse", "libfuse %s, %s", fuse_pkgversion(),
                      helper);
}
