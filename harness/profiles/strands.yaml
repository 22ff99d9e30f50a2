name: strands
title: Strands Agents 1.70.0, with an OpenAI model
