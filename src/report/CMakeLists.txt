# Reports, figures and fields for ParaView.
