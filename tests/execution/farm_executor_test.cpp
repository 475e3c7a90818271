#include "execution/farm_executor.hpp"

#include <gtest/gtest.h>

#include "core/handle.hpp"
#include "estimate/estimate.hpp"
#include "execution/serial_executor.hpp"
#include "farm/worker.hpp"
#include "reduced/polynomial_chaos.hpp"
#include "support/files.hpp"
#include "support/function_model.hpp"
#include "support/mpi_main.hpp"

namespace ensgen::execution {
namespace {

TEST(FarmExecutor, TwoFarmsSideBySideGiveTheBytesOfThePlainLoop) {
  const int half = testing::world().rank() % 2;
  Handle<MPI_Comm, MPI_Comm_free> communicator;
  farm::check(MPI_Comm_split(MPI_COMM_WORLD, half, 0, communicator.out()));
  const farm::World world(communicator.get());
  const auto own_setup = [half] {
    execution::Setup setup = testing::setup_of(testing::layers());
    setup.generators = {{"chaos", spec_of(reduced::PolynomialChaosOptions())}};
    setup.seed = Seed(half);
    return setup;
  };
  const auto make_work = [&](const Bytes&) {
    return work_in(std::make_shared<Context>(own_setup()));
  };
  if (!world.is_master()) {
    serve(world, make_work);
    return;
  }

  const estimate::Options options{.solves = 40, .quantiles = {0.5}, .sensitivity = true};
  const auto bytes_from = [&](Executor& executor) {
    const estimate::Estimate found = estimate::estimate(options, executor);
    EXPECT_EQ(found.generator, "chaos");
    return encode(to_record(found.outputs)) + encode(to_record(found.sensitivity));
  };
  const testing::Scratch scratch;
  store::Journal journal(scratch / "journal");
  farm::Farm farm(world, make_work);
  farm.brief("");
  FarmExecutor farmed(own_setup(), farm, journal);
  SerialExecutor plain(own_setup());
  EXPECT_TRUE(bytes_from(farmed) == bytes_from(plain));
}

}  // namespace
}  // namespace ensgen::execution
