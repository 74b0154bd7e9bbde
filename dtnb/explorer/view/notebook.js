// Writing into the notebook that holds the builder, which JupyterLab and Jupyter Notebook allow.

const VIEW = "application/vnd.jupyter.widget-view+json";

const notebookOf = (model) => model.widget_manager?.context?.model;

// Give each cell that shows this builder its still picture, which the kernel cannot reach once the page has been
// reloaded; and its memo, which outlives the cell's output and the kernel.
function keep(model, { id, still, memos }) {
  for (const cell of notebookOf(model)?.cells ?? []) {
    const outputs = Array.from({ length: cell.outputs?.length ?? 0 }, (_, i) => cell.outputs.get(i).data);
    const at = outputs.findIndex((data) => data[VIEW]?.model_id === id);
    if (at < 1) continue;
    if (outputs[at - 1]["text/html"] !== still["text/html"]) {
      cell.outputs.set(at - 1, { output_type: "display_data", data: still, metadata: {} });
    }
    const kept = Object.entries({ ...cell.getMetadata("dtnb"), ...memos }).filter(([, memo]) => memo);
    if (kept.length) cell.setMetadata("dtnb", Object.fromEntries(kept));
    else cell.deleteMetadata("dtnb");
  }
}
