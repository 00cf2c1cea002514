/* dc_save: a new file is written and synced beside the old one, and then takes its name. */
#include "base/error.h"
#include "base/log.h"
#include "writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PERMISSIONS = 0777, NEW_PERMISSIONS = 0666, NAME_BYTES = 64 };

/* The functions below give 0 or an errno. */
typedef struct {
    char target[PATH_MAX];
    char folder[PATH_MAX];                 /* ends in a slash */
    char temporary[PATH_MAX + NAME_BYTES]; /* "" while the new file has no name */
    char handle[NAME_BYTES];               /* leads to the new file until then */
    int file;
    bool replaces;
    struct stat old;
} replacement;

static int outcome(int result)
{
    return result < 0 ? errno : 0;
}

static int set_target(replacement *r, const char *folder, const char *name)
{
    if (snprintf(r->target, PATH_MAX, "%s%s", folder, name) >= PATH_MAX - 2)
        return ENAMETOOLONG;
    const char *slash = strrchr(r->target, '/');
    if (slash)
        (void)snprintf(r->folder, PATH_MAX, "%.*s", (int)(slash + 1 - r->target), r->target);
    else
        (void)snprintf(r->folder, PATH_MAX, "./");
    return 0;
}

/* A symbolic link stays, and the file that it leads to is replaced or made. */
static int find_target(replacement *r, const char *path)
{
    enum { MOST_LINKS = 40 };
    int error = *path ? set_target(r, "", path) : ENOENT;
    for (int links = 0; !error; links++) {
        r->replaces = lstat(r->target, &r->old) == 0;
        if (!r->replaces)
            return errno == ENOENT ? 0 : errno;
        if (!S_ISLNK(r->old.st_mode))
            return 0;
        char next[PATH_MAX] = "";
        error = links < MOST_LINKS ? outcome((int)readlink(r->target, next, PATH_MAX - 1)) : ELOOP;
        if (!error)
            error = set_target(r, *next == '/' ? "" : r->folder, next);
    }
    return error;
}

static mode_t first_mode(const replacement *r)
{
    return r->replaces ? r->old.st_mode & PERMISSIONS : NEW_PERMISSIONS;
}

/* Gives the new file an unused name, and makes the file if there is none yet. */
static int take_name(replacement *r)
{
    static atomic_uint serial;
    int error;
    do {
        (void)snprintf(r->temporary, sizeof r->temporary, "%s.deepcopy-%ld-%u.tmp", r->folder,
                       (long)getpid(), serial++);
        if (*r->handle) {
            error = outcome(linkat(AT_FDCWD, r->handle, AT_FDCWD, r->temporary, AT_SYMLINK_FOLLOW));
        } else {
            r->file = open(r->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, first_mode(r));
            error = outcome(r->file);
        }
    } while (error == EEXIST);
    if (error)
        *r->temporary = '\0';
    return error;
}

/* Where the system allows, the file has no name until it is whole, so a kill leaves no litter. */
static int open_new_file(replacement *r)
{
    r->file = open(r->folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, first_mode(r));
    if (r->file >= 0) {
        (void)snprintf(r->handle, sizeof r->handle, "/proc/self/fd/%d", r->file);
        if (access(r->handle, F_OK) == 0)
            return 0;
        (void)close(r->file);
        *r->handle = '\0';
    }
    return take_name(r);
}

static int put_in_file(void *state, uint64_t start, const void *bytes, size_t count)
{
    const replacement *r = state;
    for (size_t done = 0; done < count;) {
        ssize_t put =
            pwrite(r->file, (const char *)bytes + done, count - done, (off_t)(start + done));
        if (put > 0)
            done += (size_t)put;
        else if (put == 0)
            return ENOSPC;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static int fill_new_file(replacement *r, dci_draft *draft)
{
    if (r->replaces) {
        /* As far as this user and this file system allow. */
        if (fchown(r->file, r->old.st_uid, r->old.st_gid) != 0)
            (void)!fchown(r->file, (uid_t)-1, r->old.st_gid);
        (void)fchmod(r->file, first_mode(r));
    }
    int error = dci_write_image(draft, put_in_file, r);
    if (!error)
        error = outcome(fsync(r->file));
    if (!error && *r->handle)
        error = take_name(r);
    int closed = outcome(close(r->file));
    return error ? error : closed;
}

/* The rename has happened, and can't be taken back: either file is whole, whatever this gives. */
static void sync_folder(const replacement *r)
{
    int folder = open(r->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    (void)fsync(folder);
    (void)close(folder);
}

/* A rename needs no right to the old file, so this asks for the one that fopen would need. Unlike
 * opening the file, it doesn't tell those who watch it that it was written. */
static int check_writable(const char *path)
{
    int error = outcome(faccessat(AT_FDCWD, path, W_OK, AT_EACCESS));
    if (!error)
        return 0;
    /* Some sandboxes refuse the question itself, so a refusal is put to the test. */
    int file = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    return file < 0 ? errno : outcome(close(file));
}

static int replace(replacement *r, dci_draft *draft)
{
    /* A write past this limit would end the process. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && draft->header.image_bytes > limit.rlim_cur)
        return EFBIG;
    int error = r->replaces ? check_writable(r->target) : 0;
    if (!error)
        error = open_new_file(r);
    if (!error)
        error = fill_new_file(r, draft);
    if (!error)
        error = outcome(rename(r->temporary, r->target));
    if (!error)
        sync_folder(r);
    else if (*r->temporary)
        (void)unlink(r->temporary);
    return error;
}

static dc_status save(dci_draft *draft, const char *path)
{
    replacement r = {.file = -1};
    int error = find_target(&r, path);
    if (!error && r.replaces && !S_ISREG(r.old.st_mode))
        return DCI_FAIL(DC_ERR_IO, "can't write %s: it is %s", path,
                        S_ISDIR(r.old.st_mode) ? "a directory" : "not a regular file");
    if (!error)
        error = replace(&r, draft);
    if (error)
        return DCI_FAIL(error == ENOMEM ? DC_ERR_MEMORY : DC_ERR_IO, "can't write %s: %s", path,
                        strerror(error));
    return DC_OK;
}

static dc_status save_root(dc_root root, const char *path, const dc_options *options)
{
    if (!path)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the path is NULL");
    dci_log_subject(path);
    dci_draft draft;
    dc_status status = dci_draft_image(&draft, root, options);
    if (!status)
        status = save(&draft, path);
    dci_draft_free(&draft);
    return status;
}

dc_status dc_save(dc_root root, const char *path, const dc_options *options)
{
    return DCI_LOGGED(root.type, "file", save_root(root, path, options));
}
