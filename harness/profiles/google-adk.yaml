name: google-adk
title: Google's Agent Development Kit 2.17.1
