#include "commands.h"
#include "support/command_line.h"

int main(int argc, char** argv) {
  command::Arguments arguments;
  examples::CommandLine flags("Shows, runs and converts models.");
  flags.addVersion("wick " WICK_VERSION);
  const std::string modelHelp = "A .safetensors file that wick saved, an .onnx file, or a Torch7 .t7 file";
  const std::string shapeHelp = "Such as 1,3,224,224, or time,batch,64 to name the free sizes; once for each input";

  flags.addCommand("info", "Prints the version, and what wick runs on here", command::info);

  auto& show = flags.addCommand("show", "Prints a model's layers", [&] { command::show(arguments); });
  show.add("MODEL", arguments.model, modelHelp);
  show.add("--input-shape", arguments.inputShapes, "Adds each layer's output shape. " + shapeHelp);
  show.add("--json", arguments.json, "Prints the description that nn::build reads");
  show.add("--tensors", arguments.tensors, "Lists the tensors, of a file with or without a model");

  auto& run = flags.addCommand("run", "Computes a model's output", [&] { command::run(arguments); });
  run.add("MODEL", arguments.model, modelHelp);
  run.add("INPUT", arguments.input, "A .npy file, or for several inputs an .npz file");
  run.add("-o,--output", arguments.output, "A .npy or .npz file. Without it, the output is printed");
  run.add("--device", arguments.device, "cpu, cuda or cuda:N");

  auto& convert = flags.addCommand("convert", "Writes a model in another format", [&] { command::convert(arguments); });
  convert.add("IN", arguments.model, modelHelp);
  convert.add("OUT", arguments.output, "A .safetensors or .onnx file");
  convert.add("--input-shape", arguments.inputShapes, "For ONNX. " + shapeHelp);
  convert.add("--tensors", arguments.tensors, "Takes only the tensors, of any file, to .safetensors or .npz");

  return flags.run(argc, argv);
}
