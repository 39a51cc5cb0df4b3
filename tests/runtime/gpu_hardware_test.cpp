#include "runtime/gpu_hardware.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <optional>
#include <string>
#include <vector>

#include "harness/catch.hpp"
#include "harness/fake_root.hpp"
#include "harness/scoped_variable.hpp"

namespace copse::test {
namespace {

using detail::gpu_maker;
using detail::gpu_obstacle;
using gpu_list = std::vector<detail::present_gpu>;

class fake_machine : public fake_root {
 public:
  fake_machine() {
    write("proc/mounts", "udev /dev devtmpfs rw 0 0\ntmpfs /dev/shm tmpfs rw 0 0\n");
  }

  void add_card(const std::string& vendor, const std::string& driver,
                const std::string& pci_class = "0x030000") {
    const std::string card = "sys/bus/pci/devices/" + std::to_string(++cards_);
    write(card + "/vendor", vendor + "\n");
    write(card + "/class", pci_class + "\n");
    if (!driver.empty()) {
      std::filesystem::create_symlink("../../drivers/" + driver, path() / card / "driver");
    }
  }

  /// For the card that was added last.
  void add_render_node() {
    const std::string name = "renderD" + std::to_string(127 + cards_);
    write("dev/dri/" + name);
    write("sys/class/drm/" + name + "/dev");
    std::filesystem::create_symlink(path() / "sys/bus/pci/devices" / std::to_string(cards_),
                                    path() / "sys/class/drm" / name / "device");
  }

  [[nodiscard]] gpu_list gpus() const { return detail::present_gpus(path()); }

 private:
  int cards_ = 0;
  scoped_variable all_of_nvidia_{"CUDA_VISIBLE_DEVICES", std::nullopt};
  scoped_variable all_of_amd_{"ROCR_VISIBLE_DEVICES", std::nullopt};
};

TEST_CASE("management chips, virtual displays and cards kept for a guest are no GPUs") {
  fake_machine machine;
  machine.add_card("0x1a03", "ast");
  machine.add_card("0x102b", "mgag200");
  machine.add_card("0x1002", "radeon");
  machine.add_render_node();
  machine.add_card("0x1af4", "virtio-pci");
  machine.add_render_node();
  machine.add_card("0x10de", "vfio-pci");
  machine.add_card("0x10de", "", "0x068000");
  CHECK(machine.gpus().empty());
}

TEST_CASE("GPUs are found by their nodes") {
  fake_machine machine;
  machine.add_card("0x10de", "nvidia");
  machine.add_render_node();
  machine.write("dev/nvidia2");
  machine.add_card("0x1002", "amdgpu");
  machine.add_render_node();
  machine.add_card("0x8086", "i915");
  machine.add_render_node();
  const gpu_list all{{gpu_maker::nvidia}, {gpu_maker::amd}, {gpu_maker::intel}};
  CHECK(machine.gpus() == all);
  for (const std::string visible : {"0,1", "GPU-8932f937", "MIG-1", "", "-1", "NoDevFiles"}) {
    const scoped_variable variable("CUDA_VISIBLE_DEVICES", visible);
    const bool hides = visible.empty() || visible == "-1" || visible == "NoDevFiles";
    CHECK(machine.gpus() == gpu_list(all.begin() + (hides ? 1 : 0), all.end()));
  }
}

TEST_CASE("a card without its kernel driver counts on a host, but not in a container") {
  fake_machine machine;
  machine.add_card("0x10de", GENERATE("", "nouveau"), "0x030200");
  CHECK(machine.gpus() == gpu_list{{gpu_maker::nvidia, gpu_obstacle::no_kernel_driver}});
  machine.write("proc/mounts", "udev /dev devtmpfs rw 0 0\ntmpfs /dev tmpfs rw 0 0\n");
  CHECK(machine.gpus().empty());
}

TEST_CASE("a container that sees the host's cards has only those whose nodes it was given") {
  fake_machine machine;
  machine.write("proc/mounts", "tmpfs /dev tmpfs rw 0 0\n");
  machine.add_card("0x10de", "nvidia");
  machine.add_card("0x1002", "amdgpu");
  machine.add_render_node();
  std::filesystem::remove_all(machine.path() / "dev/dri");
  machine.write("dev/nvidiactl");
  machine.write("dev/nvidia-uvm");
  CHECK(machine.gpus().empty());
  machine.write("dev/nvidia5");
  CHECK(machine.gpus() == gpu_list{{gpu_maker::nvidia}});
}

TEST_CASE("WSL2 has an NVIDIA GPU only if Windows lends it CUDA") {
  fake_machine machine;
  machine.write("dev/dxg");
  machine.write("usr/lib/wsl/lib/libd3d12.so");
  CHECK(machine.gpus().empty());
  machine.write(GENERATE("usr/lib/wsl/lib/libcuda.so.1", "usr/lib/wsl/drivers/nv/libcuda.so.1.1"));
  CHECK(machine.gpus() == gpu_list{{gpu_maker::nvidia, gpu_obstacle::wsl}});
}

TEST_CASE("a node that the user may not open is named") {
  using std::filesystem::perms;
  fake_machine machine;
  machine.write("dev/nvidia0");
  machine.write("dev/nvidiactl");
  const std::filesystem::path shut = machine.path() / "dev/nvidiactl";
  permissions(machine.path() / "dev/nvidia0", perms::all);
  permissions(shut, perms::none);
  // Root may open anything.
  constexpr uid_t nobody = 65534;
  const uid_t user = geteuid();
  if (user == 0 && seteuid(nobody) != 0) {
    SKIP("root cannot become another user");
  }
  const bool reachable = faccessat(AT_FDCWD, shut.c_str(), F_OK, AT_EACCESS) == 0;
  const gpu_list found = machine.gpus();
  REQUIRE(seteuid(user) == 0);
  if (!reachable) {
    SKIP("the temporary folder is closed to other users");
  }
  CHECK(found == gpu_list{{gpu_maker::nvidia, gpu_obstacle::no_permission, shut}});
}

}  // namespace
}  // namespace copse::test
