"""Stand-ins for what Ubuntu, RHEL and NVIDIA publish, under the real names. Their modules go through the real DKMS.

Ubuntu's relations are from debian/control in canonical/nvidia-graphics-drivers (580-server-noble), and RHEL's from
nvidia-driver.spec in NVIDIA/yum-packaging-nvidia-driver (550 and 570). The names of NSCQ and nvlsm are from
NVIDIA/gpu-driver-container. Only the relations that bear on a choice of packages are kept.
"""

from pathlib import Path

from tests.hosts import gpus
from tests.hosts.packaging import (
    Link,
    Package,
    apt_repository,
    make_signing_key,
    rpm_repository,
    self_extracting,
    tar_of,
)

KERNEL, NEXT_KERNEL, GCC_13_KERNEL = "5.15.0-100-generic", "5.15.0-101-generic", "6.8.0-40-generic"
RHEL_KERNEL = "5.14.0-427.el9.x86_64"
SCRIPTS = Path(__file__).with_name("kernel")
_DEBIAN_LIBRARIES = "/usr/lib/x86_64-linux-gnu"
_SMI = """#!/bin/sh
[ "$(id -u)" != 0 ] || modprobe nvidia 2>/dev/null
if [ ! -e /proc/driver/nvidia/version ]; then
    echo "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."; exit 9
elif ! grep -qF ' {0} ' /proc/driver/nvidia/version; then
    echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18
fi
"""


def _library(folder, name, version, major="1", content="a stand-in"):
    return {f"{folder}/{name}.so.{version}": content, f"{folder}/{name}.so.{major}": Link(f"{name}.so.{version}")}


def _libraries(version, folder=_DEBIAN_LIBRARIES):
    return _library(folder, "libnvidia-ml", version) | _library(folder, "libcuda", version)


def _smi(version):
    return {"/usr/bin/nvidia-smi": _SMI.format(version) + gpus.NVIDIA_SMI}


def _source(version, is_open):
    settings = f"PACKAGE_NAME=nvidia\nPACKAGE_VERSION={version}\nAUTOINSTALL=yes\nCLEAN=true\nSTRIP[0]=no\n"
    settings += f"MAKE[0]=\"sh build.sh $kernelver {version} '{'Dual MIT/GPL' if is_open else 'NVIDIA'}'\"\n"
    settings += "BUILT_MODULE_NAME[0]=nvidia\nDEST_MODULE_LOCATION[0]=/updates/dkms\n"
    folder = f"/usr/src/nvidia-{version}"
    return {f"{folder}/dkms.conf": settings, f"{folder}/build.sh": (SCRIPTS / "build.sh").read_text()}


def _dkms(name, full, version, depends):
    build = f'dkms install --force nvidia/{version} -k "$(uname -r)"'
    remove = f"dkms remove nvidia/{version} --all || :"
    return Package(name, full, _source(version, "open" in name), depends, "nvidia-dkms-kernel", build, remove)


def _fabric_manager(name, full, version, depends=()):
    unit = f"[Service]\nExecStart=grep -qF ' {version} ' /proc/driver/nvidia/version\n"
    files = {
        "/usr/bin/nv-fabricmanager": f"#!/bin/sh\necho 'Fabric Manager version is : {version}'\n",
        "/usr/lib/systemd/system/nvidia-fabricmanager.service": unit,
    }
    return Package(name, full, files, depends, "nvidia-fabric-manager-any")


def _ubuntu_driver(version, line, revision):
    full = f"{version}-{revision}"
    common, compute = (f"nvidia-kernel-common{line}", full), (f"libnvidia-compute{line}", full)
    yield Package(common[0], full, provides="nvidia-kernel-common-any")
    yield Package(compute[0], full, _libraries(version), (common,), "libnvidia-compute-any")
    yield Package(f"nvidia-utils{line}", full, _smi(version), (compute,), "nvidia-smi-any")
    yield Package(f"libnvidia-encode{line}", full, depends=(compute,), provides="libnvidia-encode-any")
    yield Package(f"libnvidia-gl{line}", full, depends=(common,), provides="libnvidia-gl-any")
    yield Package(f"xserver-xorg-video-nvidia{line}", full, depends=(common,), provides="xorg-driver-binary")
    for kind in ("", "-open"):
        yield _dkms(f"nvidia-dkms{line}{kind}", full, version, ("dkms", common))


def _prebuilt_modules(stem, version, kernel):
    module = f"/usr/lib/modules/{kernel}/kernel/nvidia.ko"
    about = f"version={version}\\0license=Dual MIT/GPL\\0signer=Canonical Ltd. Kernel Module Signing\\0sig_key=03:04"
    code = f'const char info[] __attribute__((section(".modinfo"))) = "{about}";'
    build = f"printf %s '{code}' | gcc -x c -c -o {module} -; depmod {kernel}"
    needs = (f"linux-image-{kernel}", f"nvidia-kernel-common-{version[:3]}-server")
    revision, remove = kernel.removesuffix("-generic"), f"rm -f {module}; depmod {kernel}"
    yield Package(f"{stem}-{kernel}", revision, depends=needs, after_install=build, before_removal=remove)
    yield Package(f"{stem}-generic", revision, depends=(f"{stem}-{kernel}",))


def _kernel_files(kernel, gcc=12):
    config = f"CONFIG_GCC_VERSION={gcc}0200\n"
    image = {f"/boot/vmlinuz-{kernel}": "", f"/boot/config-{kernel}": config}
    image[f"/usr/lib/modules/{kernel}/kernel/nouveau.ko"] = ""
    headers = {
        f"/usr/lib/modules/{kernel}/build/{name}": config for name in ("Makefile", ".config", "include/version.h")
    }
    return image, headers


def _ubuntu():
    for kernel in (KERNEL, NEXT_KERNEL, GCC_13_KERNEL):
        image, headers = _kernel_files(kernel, 13 if kernel == GCC_13_KERNEL else 12)
        yield Package(
            f"linux-image-{kernel}", "1.0", image, after_install=f"depmod {kernel}; update-initramfs -c -k {kernel}"
        )
        yield Package(
            f"linux-headers-{kernel}", "1.0", headers, after_install=f"/etc/kernel/header_postinst.d/dkms {kernel}"
        )
    yield Package(
        "gcc-13",
        "13.2.0-1",
        {"/usr/bin/gcc-13": '#!/bin/sh\n[ "$1" = -dumpversion ] && exec echo 13\nexec gcc-12 "$@"\n'},
    )
    yield Package("mokutil", "0.6.0-2")
    for version in ("535.183.01", "535.230.02", "570.172.08", "590.48.01"):
        line, full = f"-{version[:3]}-server", f"{version}-0ubuntu0.22.04.1"
        yield from _ubuntu_driver(version, line, "0ubuntu0.22.04.1")
        needs = ((f"libnvidia-compute{line}", full),)
        yield Package(f"nvidia-compute-utils{line}", full, depends=needs, provides="nvidia-persistenced")
    yield from _ubuntu_driver("570.172.08", "-570", "0ubuntu0.22.04.1")
    for kernel in (KERNEL, NEXT_KERNEL):
        yield from _prebuilt_modules("linux-modules-nvidia-590-server-open", "590.48.01", kernel)
    for version in ("535.183.01", "535.230.02", "570.172.08"):
        branch, full = version[:3], f"{version}-0ubuntu0.22.04.1"
        needs = (f"nvidia-kernel-common-{branch}-server",)
        yield _fabric_manager(f"nvidia-fabricmanager-{branch}", full, version, needs)
        yield Package(f"libnvidia-nscq-{branch}", full, provides="libnvidia-nscq-any")
    yield Package("infiniband-diags", "39.0-1", {"/usr/sbin/ibstat": ""})
    yield Package(
        "nvidia-dkms-550-server", "550.163.01-0ubuntu2", description="Transitional package for nvidia-dkms-570-server"
    )
    yield Package("libnvidia-compute-550-server", "550.163.01-0ubuntu2")
    yield Package("nvidia-container-toolkit", "1.17.8-1")
    yield Package("linux-modules-nvidia-535-server-generic", "5.15.0-100", depends=("nvidia-kernel-common-535-server",))
    yield Package("site-scheduler", "1.0", depends=("libnvidia-compute-535-server",))


class Vendor:
    """Its libraries are real shared objects, which tell their versions and do nothing else."""

    def __init__(self, host):
        self._host = host

    def _compiled(self, code):
        self._host.sh("gcc -x c -shared -nostdlib -fPIC -o /tmp/built.so -", stdin=code)
        return self._host.path("/tmp/built.so").read_bytes()

    def toolkit(self, version):
        major, minor, _ = version.split(".")
        library = self._compiled(
            f"int cudaRuntimeGetVersion(int *v) {{ *v = {major} * 1000 + {minor} * 10; return 0; }}"
        )
        files = {"bin/nvcc": f"#!/bin/sh\necho 'Cuda compilation tools, release {major}.{minor}, V{version}'\n"}
        files["version.json"] = f'{{\n "cuda" : {{\n  "name" : "CUDA SDK",\n  "version" : "{version}"\n }}\n}}\n'
        for name in ("cudart", "cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse"):
            files |= _library("lib64", f"lib{name}", version, major, library)
        return files

    def cudnn(self, version, folder):
        major, minor, patch = map(int, version.split(".")[:3])
        library = self._compiled(f"long cudnnGetVersion() {{ return {major * 1000 + minor * 100 + patch}; }}")
        parts = ["", *(f"_{work}_{phase}" for work in ("ops", "cnn", "adv") for phase in ("infer", "train"))]
        each = (_library(folder, f"libcudnn{part}", f"{major}.{minor}.{patch}", major, library) for part in parts)
        return {name: content for files in each for name, content in files.items()}

    def packages(self, libraries, revision):
        files = {f"/usr/local/cuda-12.4/{name}": content for name, content in self.toolkit("12.4.1").items()}
        yield Package("cuda-cudart-12-4", "12.4.127-1", files)
        yield Package("cuda-toolkit-12-4", "12.4.1-1", depends=("cuda-cudart-12-4",))
        for version in ("8.8.1.3", "8.9.7.29"):
            full = f"{version}-1{revision}cuda12.2"
            yield Package("libcudnn8", full, self.cudnn(version, libraries))
            yield Package("libcudnn8-dev", full, depends=(("libcudnn8", full),))

    def for_ubuntu(self):
        key = {"/usr/share/keyrings/cuda-archive-keyring.gpg": self._host.path("/root/key.gpg").read_bytes()}
        yield Package("cuda-keyring", "1.1-1", key)
        for version in ("570.86.15", "570.124.06"):
            yield from _ubuntu_driver(version, "-570", "0ubuntu1")
            yield _fabric_manager("nvidia-fabricmanager-570", f"{version}-1", version)
        yield from _ubuntu_driver("595.45.04", "", "1ubuntu1")
        yield Package("nvidia-persistenced", "570.124.06-0ubuntu1")
        yield Package("libnvidia-nscq", "595.45.04-1ubuntu1", provides="libnvidia-nscq-any")
        yield Package("nvlsm", "2025.03.1-1")
        yield from self.packages(_DEBIAN_LIBRARIES, "+")
        yield from _ubuntu_driver("535.274.02", "-535-server", "0ubuntu1")
        yield Package("libcudnn9-cuda-12", "9.1.0.70-1", self.cudnn("9.1.0.70", _DEBIAN_LIBRARIES))
        yield Package("cuda-compat-12-4", "550.54.15-1")
        yield Package("cuda-runtime-12-4", "12.4.1-1", depends=("libnvidia-compute-535-server", "cuda-cudart-12-4"))
        yield Package("cuda-toolkit", "12.4.1-1", depends=("cuda-toolkit-12-4",))
        # No real toolkit's package does this.
        yield Package("cuda-toolkit-12-5", "12.5.1-1", depends=("libnvidia-compute-570",))

    def for_rhel(self):
        for version in ("550.163.01", "570.124.06", "580.95.05"):
            full = f"3:{version}-1.el9"
            yield Package("nvidia-kmod-common", full)
            # Before 560 only the library's soname is asked for, which a package of any version provides.
            nvml = "nvidia-driver-NVML" if version < "560" else "libnvidia-ml"
            yield Package(nvml, full, _library("/usr/lib64", "libnvidia-ml", version), provides="libnvidia-ml.so.1")
            exact = ((nvml, full),) if version >= "560" else ()
            yield Package("nvidia-driver-cuda-libs", full, _library("/usr/lib64", "libcuda", version), exact)
            needs = (("nvidia-driver-cuda-libs", full), ("nvidia-kmod-common", full), "libnvidia-ml.so.1")
            yield Package("nvidia-driver-cuda", full, _smi(version), needs)
            for kind in ("latest", "open"):
                yield _dkms(f"kmod-nvidia-{kind}-dkms", full, version, ("dkms", needs[1]))
            name = "nvidia-fabricmanager" if version >= "580" else "nvidia-fabric-manager"
            yield _fabric_manager(name, f"{version}-1", version)
        yield from self.packages("/usr/lib64", ".")
        yield Package("cuda-toolkit", "12.4.1-1", depends=("cuda-toolkit-12-4",))
        yield Package("site-app", "1.0-1", depends=("cuda-toolkit",))

    def files(self):
        for version in ("550.163.01", "570.211.01"):
            script = (SCRIPTS / "driver.run.sh").read_text().replace("@VERSION@", version)
            files = _libraries(version) | _smi(version) | _source(version, is_open=False)
            yield ("driver", version, "desktop", f"NVIDIA-Linux-x86_64-{version}.run"), self_extracting(script, files)
        for version in ("11.8.0", "12.4.0", "12.4.1"):
            script = (SCRIPTS / "cuda.run.sh").read_text().replace("@SERIES@", version[:4].replace(".", "-"))
            yield ("cuda", version, "", f"cuda_{version}_linux.run"), self_extracting(script, self.toolkit(version))
        for version, cuda in (("8.8.1.3", "12"), ("8.9.7.29", "12"), ("8.9.7.29", "11")):
            top = f"cudnn-linux-x86_64-{version}_cuda{cuda}-archive"
            files = self.cudnn(version, f"{top}/lib") | {f"{top}/include/cudnn.h": ""}
            yield ("cudnn", version, cuda, f"{top}.tar.xz"), tar_of(files, "w:xz")


def _rhel():
    image, headers = _kernel_files(RHEL_KERNEL)
    yield Package("kernel-core", "5.14.0-427.el9", image, after_install=f"depmod {RHEL_KERNEL}")
    yield Package("kernel-devel", "5.14.0-427.el9", headers)
    yield Package("rocky-release", "9.4-1", provides="system-release")
    yield Package("bash", "5.1.8-1", provides="/bin/sh")
    yield from (Package(name, "1.0-1") for name in ("gcc", "make", "elfutils-libelf-devel"))
    yield Package("dkms", "3.0-1", depends=("(kernel-devel-matched if kernel-core)",))
    yield Package("kernel-core", "5.14.0-503.el9")
    for version in ("5.14.0-427.el9", "5.14.0-503.el9"):
        yield Package("kernel-devel-matched", version, depends=(("kernel-core", version),))


def publish(host, folder):
    """Fills a folder of the host. Returns the files that stand for downloads, by their rows' keys."""
    make_signing_key(host)
    vendor = Vendor(host)
    apt_repository(host, f"{folder}/ubuntu", list(_ubuntu()))
    apt_repository(host, f"{folder}/nvidia/ubuntu2204/x86_64", list(vendor.for_ubuntu()))
    host.sh(f"cd {folder}/nvidia/ubuntu2204/x86_64; cp cuda-keyring_1.1-1_amd64.deb cuda-keyring_1.1-1_all.deb")
    rpm_repository(host, f"{folder}/rocky", list(_rhel()))
    rpm_repository(host, f"{folder}/nvidia/rhel9/x86_64", list(vendor.for_rhel()))
    return dict(vendor.files())
