#include "results/generators.hpp"

#include "core/format.hpp"
#include "execution/codec.hpp"

namespace ensgen::results {

std::string group_of(const training::GeneratorId& id, const std::string& top) {
  return formatted("{}/{}/size-{}/dataset-{}", top, id.generator, id.size, id.dataset);
}

void write_generator(store::Hdf5Writer& file, const training::GeneratorId& id,
                     const training::SavedGenerator& saved) {
  const std::string group = group_of(id);
  file.write(group, execution::to_record(saved.fits.front()));
  if (saved.fits.size() == 1) return;
  file.write(group, Record{{"generator", saved.name},
                           {"frame", saved.basis.vectors},
                           {"held_out/predictions", saved.held_out_predictions},
                           {"held_out/errors", saved.held_out_errors}});
  for (std::size_t k = 1; k < saved.fits.size(); ++k)
    file.write(formatted("{}/folds/{}", group, k + 1), execution::to_record(saved.fits[k]));
}

training::SavedGenerator read_generator(const store::Hdf5Reader& file,
                                        const training::GeneratorId& id) {
  const std::string group = group_of(id);
  training::SavedGenerator saved{id.generator, {{file.read(group + "/model")}}};
  if (!file.has(group + "/frame")) return saved;
  saved.name = field<std::string>(file.attributes(group), "generator");
  saved.basis.vectors = file.grid(group + "/frame");
  return saved;
}

}  // namespace ensgen::results
